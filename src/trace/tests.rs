use std::collections::HashSet;

use super::event::{Decision, Outcome, Planned, Run, is_sealing};
use super::reachable::Projection;
use super::*;
use crate::explore;
use crate::models::governance::{Governance, Phase, Profile, Stage, TierResult};

/// Every state that a decision can project to, over plans of up to five tiers.
#[test]
fn reachable_agrees_with_the_search_on_every_projection() {
    let names = ["a", "b", "c", "d", "e"];
    let (mut tried, mut reached) = (0, 0);
    for (tiers, profile) in (0..=5).flat_map(|tiers| Profile::ALL.map(|profile| (tiers, profile))) {
        let states = explore::reachable(&Governance::over_plan(&names[..tiers], profile));
        let found: HashSet<_> = (states.iter())
            .map(|s| {
                let flags = [s.seal_present, s.narrower_present, s.clamped_params_valid];
                (
                    s.phase,
                    s.results.to_vec(),
                    flags,
                    [s.resolved_allow, s.seal_consumed, s.seal_expired],
                )
            })
            .collect();
        for code in 0..3_usize.pow(tiers as u32) {
            let logged: Vec<_> =
                (0..tiers).map(|i| TierResult::ALL[code / 3_usize.pow(i as u32) % 3]).collect();
            let stop =
                logged.iter().position(|&result| result == TierResult::Fail).unwrap_or(tiers);
            let results: Vec<_> = (0..tiers)
                .map(|i| if i > stop { TierResult::Pending } else { logged[i] })
                .collect();
            for (phase, bits) in
                Phase::ALL.into_iter().flat_map(|phase| (0..8).map(move |bits| (phase, bits)))
            {
                let flags @ [seal_present, narrower_present, clamped_params_valid] =
                    [1, 2, 4].map(|bit| bits & bit > 0);
                let plan =
                    names[..tiers].iter().map(|tier| Planned { tier, stage: Stage::ReadOnly });
                let ran =
                    names.iter().zip(&logged).filter(|(_, result)| **result != TierResult::Pending);
                let outcomes =
                    ran.map(|(tier, &result)| Outcome { tier, passed: result == TierResult::Pass });
                let (run, verdict) = (Run::new(plan.collect(), outcomes.collect()), Verdict::Deny);
                let decision = Decision {
                    profile,
                    verdict,
                    phase,
                    seal_present,
                    narrower_present,
                    clamped_params_valid,
                    governed: true,
                };
                let projection = Projection::of(&decision, &run).unwrap();
                let expected = found.contains(&(
                    phase,
                    results.clone(),
                    flags,
                    [is_sealing(phase), false, false],
                ));
                if phase != Phase::Pending {
                    assert_eq!(
                        projection.is_in_model(),
                        expected,
                        "{profile:?} {phase:?} {logged:?} {flags:?}"
                    );
                    let is_exempt = phase == Phase::Checking && stop < tiers;
                    assert_eq!(
                        reachable::reachable(&decision, &run, &projection).is_ok(),
                        expected || is_exempt
                    );
                    (tried, reached) = (tried + 1, reached + usize::from(expected));
                }
            }
        }
    }
    assert!(tried == 364 * 3 * 40 && reached > 1000, "{tried} {reached}");
}

const SEALED: &str = r#"{"type":"GOVERNANCE_TRACE","schema_version":1,"action":"pay","profile":"FULL","verdict":"ALLOW","phase":"SEAL_ISSUED","seal_present":true,"seal_ref":"s","plan":[["ftra",1],["stpa",1],["confidence",1],["opa",1],["cbf",2]],"outcomes":[["ftra","PASS"],["stpa","PASS"],["confidence","PASS"],["opa","PASS"],["cbf","PASS"]]}"#;

/// `changes | messages`. Each change sets one member of the sealed event.
const CASES: &str = r#"
"path":"x"; "schema_version":1.0 |
"schema_version":true | schema: schema_version must be the number 1, found true
"path":{"a":1} | schema: path must be a string, found an object
"path":null | schema: path must be a string, found null
"plan":[["opa",3]] | schema: plan[0] must be a tier's name and stage 1 or 2, found ["opa", 3]
"plan":[["opa",1,1]] | schema: plan[0] must be a tier's name and stage 1 or 2, found an array, which is no pair
"outcomes":[[["opa"]]] | schema: outcomes[0] must be a tier's name and PASS or FAIL, found an array, which is no pair
"outcomes":[["ftra","pass"]] | schema: outcomes[0] must be a tier's name and PASS or FAIL, found ["ftra", "pass"]
"phase":"EXECUTED"; "seal_ref":"" | schema: seal_ref must be a string that is not empty, found ""
"phase":"EXECUTED"; "seal_present":false | seal: executed with seal_present false
"type":" governance_trace" | schema: type must be exactly GOVERNANCE_TRACE, found " governance_trace"
"type":5 | schema: the entry has the members of an event, but its type is not GOVERNANCE_TRACE
"type":"OTHER" | foreign
"type":"OTHER"; "conformant_trace":[] | schema: conformant_trace must be an array, in a file's only entry
"type":"OTHER"; "event":{"type":"GOVERNANCE_TRACE"} | schema: schema_version must be the number 1, but is missing
"type":"OTHER"; "payload_json":"{}" | foreign
"type":"OTHER"; "payload_json":"[]" | schema: payload_json must hold one JSON object: found an array
"type":"OTHER"; "payload_json":"{}"; "event_type":"GOVERNANCE_TRACE" | schema: event_type is GOVERNANCE_TRACE, but the payload's type is not
"seal_ref":"" | seal: seal_present is true, but there is no seal_ref
"phase":"CHECKING"; "seal_present":false | seal: seal_present is false, but there is a seal_ref
"seal_present":false | reachable: sealed, but seal_present is false + seal: seal_present must be true in phase SEAL_ISSUED, found false
"profile":"DRY_RUN" | reachable: sealed, but the profile is DRY_RUN + seal: a dry run issued a seal
"profile":"POST_HITL" | plan: "ftra" is planned, but does not run under POST_HITL
"profile":"POST_HITL"; "plan":[["opa",1]]; "outcomes":[["opa","PASS"]] | coverage: the plan of a run after approval must have a tier of stage 2, but has none
"profile":"POST_HITL"; "plan":[["opa",2]]; "outcomes":[["opa","PASS"]] | plan: opa must have stage 1, but is planned with stage 2
"profile":"POST_HITL"; "plan":[["x",2]]; "outcomes":[["x","PASS"]] | coverage: the plan of a run after approval must name opa, but does not
"governed":false | coverage: the action is ungoverned, yet its plan names "confidence"
"plan":[["a",1],["a",1]] | plan: "a" is planned twice + coverage: the plan of a governed action must name ftra, but does not
"outcomes":[["ftra","PASS"]] | reachable: sealed, but stpa never ran
"outcomes":[["ftra","FAIL"]] | reachable: sealed, but ftra failed
"profile":"POST_HITL"; "plan":[["opa",1],["a b",2]]; "outcomes":[["opa","PASS"]] | reachable: sealed, but "a b" never ran
"outcomes":[["stpa","PASS"]] | plan: outcomes[0] is for "stpa", where the plan has "ftra" + reachable: sealed, but ftra never ran
"verdict":"NARROW"; "phase":"NARROW" | reachable: narrowed, but no tier failed
"verdict":"NARROW"; "phase":"NARROW"; "outcomes":[["ftra","FAIL"]]; "narrower_present":true | reachable: narrowed, but clamped_params_valid is false
UNSEALED |
UNSEALED; "outcomes":[] | reachable: allowed, but ftra never ran
UNSEALED; "verdict":"NARROW" | reachable: narrowing was offered, but no tier failed
UNSEALED; "verdict":"NARROW"; "outcomes":[["ftra","FAIL"]]; "narrower_present":true | reachable: narrowing was offered, but narrower_present or clamped_params_valid is false
UNSEALED; "verdict":"NARROW"; "outcomes":[["ftra","FAIL"]]; "narrower_present":true; "clamped_params_valid":true |
UNSEALED; BLOCKED; "outcomes":[] |
UNSEALED; BLOCKED | reachable: still checking, but narrower_present is true
UNSEALED; BLOCKED; "outcomes":[]; "profile":"FULL" | reachable: still checking, but narrower_present is true
UNSEALED; BLOCKED; "outcomes":[]; "clamped_params_valid":true | reachable: still checking, but narrower_present is true and clamped_params_valid is true
UNSEALED; "verdict":"DENY"; "phase":"DENIED" | reachable: denied, but no tier failed
"#;

#[test]
fn each_clause_gives_its_own_message() {
    use crate::json::Json;
    let members = |text: &str| match Document::default().parse(text).unwrap().into() {
        Json::Object(members) => members,
        _ => unreachable!(),
    };
    // The second time round, the memo has seen every case.
    let mut scratch = Scratch::default();
    for case in CASES.trim().lines().chain(CASES.trim().lines()) {
        let (changes, expected) = case.split_once('|').unwrap();
        let changes = changes
            .replace(
                "UNSEALED",
                r#""phase":"CHECKING"; "profile":"DRY_RUN"; "seal_present":false; "seal_ref":null"#,
            )
            .replace("BLOCKED", r#""verdict":"INFRASTRUCTURE_BLOCK"; "narrower_present":true"#);
        let mut event = std::collections::BTreeMap::from_iter(members(SEALED));
        changes.split(';').for_each(|change| event.extend(members(&format!("{{{change}}}"))));
        let mut document = Document::default();
        let fact = examine(document.parse(&Json::object(event).compact()).unwrap(), &mut scratch);
        let messages = fact.map_or(vec!["foreign".into()], |fact| {
            fact.breaches
                .0
                .iter()
                .map(|breach| format!("{}: {}", breach.rule.name(), breach.message))
                .collect()
        });
        assert_eq!(messages.join(" + "), expected.trim(), "{case}");
    }
}

#[test]
fn joins_follow_the_current_issuance() {
    // Issued for "pay", for another action, for none, or unreachably; executed for the first three.
    let event = |letter: char| {
        let event = match letter.to_ascii_lowercase() {
            'p' => SEALED.into(),
            'o' => SEALED.replace("pay", "other"),
            'n' => SEALED.replace("\"action\"", "\"x\""),
            _ => SEALED.replace("PASS", "FAIL"),
        };
        if letter.is_uppercase() { event } else { event.replace("SEAL_ISSUED", "EXECUTED") }
    };
    for (story, expected) in [
        ("Pp", ".."),
        ("p", "b"),
        ("Ppp", "..u"),
        ("Po", ".b"),
        ("Pn", ".."),
        ("No", ".."),
        ("PP", ".."),
        ("POo", ".u."),
        ("PNo", "..."),
        ("Fp", ".b"),
        ("FPp", "..."),
        ("PpPp", "...u"),
        ("pPp", "b.u"),
    ] {
        let (mut joins, place) =
            (Joins::default(), crate::finding::FileNumber(std::num::NonZeroU32::MIN).line(1));
        let mut scratch = Scratch::default();
        let outcomes = story.chars().map(|letter| {
            let fact = examine(Document::default().parse(&event(letter)).unwrap(), &mut scratch);
            match joins.join(&fact.unwrap(), place).map_err(|breach| breach.rule) {
                Ok(()) => '.',
                Err(Rule::SingleUse) => 'u',
                Err(Rule::NoDirectBind) => 'b',
                Err(other) => panic!("{other:?}"),
            }
        });
        assert_eq!(outcomes.collect::<String>(), expected, "{story}");
    }
}

/// Whatever one byte of a remembered decision is changed to, the memo changes no answer.
#[test]
fn the_memo_never_answers_for_another_decision() {
    let (mut warm, mut document) = (Scratch::default(), Document::default());
    let mut answer = |text: &str, scratch: &mut Scratch| {
        let fact = examine(document.parse(text).ok()?, scratch)?;
        let summary =
            fact.summary.map(|summary| (summary.verdict, summary.state, summary.failing_tiers));
        Some(format!("{:?} {summary:?}", fact.breaches))
    };
    let tails = ["", " ", "  ", "   ", "    ", "     "]; // The hash leaves out a text's last bytes.
    for honest in tails.map(|tail| SEALED.replace(":[[", &format!(":[{tail}["))) {
        for (at, byte) in (0..honest.len()).flat_map(|at| ["1", "x"].map(|byte| (at, byte))) {
            let changed = [&honest[..at], byte, &honest[at + 1..]].concat();
            answer(&honest, &mut warm);
            assert_eq!(answer(&changed, &mut warm), answer(&changed, &mut Scratch::default()));
        }
    }
}
