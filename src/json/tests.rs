use super::scan::{BLOCK, masks};
use super::*;
use crate::rng::Rng;

fn canonical(text: &str) -> Result<String, String> {
    Document::default().parse(text).map(Value::canonical).map_err(|error| error.to_string())
}

#[test]
fn errors_name_the_cause_and_the_place() {
    for (text, message) in [
        ("", "the JSON is cut short (line 1, column 1)"),
        ("{\n \"a\": tru", "the JSON is cut short (line 2, column 10)"),
        ("[1,]", "expected a JSON value, found ']' (line 1, column 4)"),
        ("[01]", "expected ',' or ']', found '1' (line 1, column 3)"),
        ("[1.]", "expected a digit, found ']' (line 1, column 4)"),
        ("[1e+]", "expected a digit, found ']' (line 1, column 5)"),
        ("[nul]", "expected null, found ']' (line 1, column 5)"),
        ("[NaN]", "expected a JSON value, found 'N' (line 1, column 2)"),
        ("{1:2}", "expected a name in double quotes, found '1' (line 1, column 2)"),
        ("{\"a\" 2}", "expected ':', found '2' (line 1, column 6)"),
        ("{\"a\":2]", "expected ',' or '}', found ']' (line 1, column 7)"),
        ("1 2", "expected nothing after the value, found '2' (line 1, column 3)"),
        ("1\0", "expected nothing after the value, found '\\0' (line 1, column 2)"),
        ("\u{c}1", "expected a JSON value, found '\\u{c}' (line 1, column 1)"),
        ("-1e999", "a number is too large for a double (line 1, column 1)"),
        ("\"\u{1f}\"", "a string holds a line break or control character (line 1, column 2)"),
        (r#""\x""#, "a string holds an escape that JSON does not have (line 1, column 3)"),
        (r#""\u+123""#, "a string holds an escape that JSON does not have (line 1, column 4)"),
        (r#""\ud800""#, "a string holds an unpaired surrogate escape (line 1, column 8)"),
        (r#""\udc00\ud800""#, "a string holds an unpaired surrogate escape (line 1, column 8)"),
        (r#" {"a":1,"\u0061":2}"#, "the name \"a\" is repeated (line 1, column 2)"),
    ] {
        assert_eq!(canonical(text), Err(message.into()), "{text}");
    }
}

#[test]
fn limits_are_exact() {
    for (open, close) in [("[", "]"), ("{\"a\":", "}")] {
        let nested = |depth| format!("{}0{}", open.repeat(depth), close.repeat(depth));
        assert_eq!(canonical(&nested(128)), Ok(nested(128)));
        assert!(canonical(&nested(129)).unwrap_err().contains("limit of 128"));
    }
    assert_eq!(canonical(&"9".repeat(308)), Ok("1e+308".into()));
    assert!(canonical(&format!("  {}", "9".repeat(309))).unwrap_err().contains("too large"));
}

#[test]
fn a_repeated_name_is_found_wherever_it_stands() {
    for count in [1, 2, 47, 48, 49, 60] {
        let members: String = (0..count).map(|i| format!("\"k{i}k\":0,")).collect();
        assert!(canonical(&format!("{{{members}\"new\":0}}")).is_ok());
        for again in 0..count {
            let error = canonical(&format!("{{{members}\"k{again}k\":0}}")).unwrap_err();
            assert!(error.contains("is repeated"), "{error}");
        }
    }
}

#[test]
fn numbers_print_as_ecmascript_does() {
    for (text, expected) in [
        ("1125899906842624.25", "1125899906842624.2"),
        ("1152921504606846976", "1152921504606847000"),
        ("[-0,1.0,-1.50,1e20,1e21]", "[0,1,-1.5,100000000000000000000,1e+21]"),
        ("[0.000001,1e-7,-1.25e-7,0.5,5e-324]", "[0.000001,1e-7,-1.25e-7,0.5,5e-324]"),
    ] {
        assert_eq!(canonical(text).unwrap(), expected);
    }
}

#[test]
fn names_sort_by_utf16_unit_and_escapes_are_minimal() {
    let text = r#"{"\ufb33":"\u007f\/","\ud83d\ude00":"\u001f\b\f\n\r\t\"\\"}"#;
    let expected = "{\"😀\":\"\\u001f\\b\\f\\n\\r\\t\\\"\\\\\",\"\u{fb33}\":\"\u{7f}/\"}";
    assert_eq!(canonical(text).unwrap(), expected);
}

#[test]
fn masks_mark_every_position() {
    for length in 1..=130 {
        for at in 0..length {
            let mut bytes = vec![0xff; length];
            bytes[at] = b'x';
            let mut expected = vec![0; length.div_ceil(BLOCK)];
            expected[at / BLOCK] = 1 << (at % BLOCK);
            assert_eq!(masks(&bytes, |byte| byte == b'x').collect::<Vec<_>>(), expected);
        }
    }
}

fn random_json(rng: &mut Rng, depth: usize) -> Json {
    let pieces = ["a", "\"", "\\", "\n", "é", "😀", "\u{1}", "0123456789abcdefghijklmnopqrstu"];
    let count = rng.below(6);
    match rng.below(if depth == 0 { 4 } else { 6 }) {
        0 => rng.pick(&[Json::Null, true.into(), false.into()]).clone(),
        1 => Some(f64::from_bits(rng.next())).filter(|number| number.is_finite()).into(),
        2 | 3 => (0..count * 3).map(|_| *rng.pick(&pieces)).collect::<String>().into(),
        4 => Json::array((0..count).map(|_| random_json(rng, depth - 1))),
        _ => Json::object(pieces[..count].iter().map(|&name| (name, random_json(rng, depth - 1)))),
    }
}

#[test]
fn what_we_write_reads_back_and_no_prefix_of_it_does() {
    let (mut rng, mut document) = (Rng(1), Document::default());
    for _ in 0..300 {
        let json = Json::array([random_json(&mut rng, 3)]);
        for text in [json.compact(), json.pretty()] {
            assert_eq!(Json::from(document.parse(&text).unwrap()), json);
        }
        let text = json.canonical();
        assert_eq!(canonical(&text).unwrap(), text);
        for cut in 0..text.len().min(300) {
            let error = document.parse_bytes(&text.as_bytes()[..cut]).err().unwrap();
            assert_eq!(error.flaw, Flaw::CutShort, "{text} at {cut}");
        }
    }
}

#[test]
fn piecewise_output_has_the_layout_of_the_tree() {
    let inner = Json::object([("b", Json::array([1.5, 2.0]))]);
    let mut out = Vec::new();
    let mut pretty = Pretty::new(&mut out);
    pretty.open_object(None);
    pretty.value(Some("a"), &inner);
    pretty.open_array(Some("c"));
    pretty.close().unwrap();
    pretty.open_array(Some("d"));
    let mut element = String::new();
    ObjectText::write(&mut element, pretty.depth(), |object| {
        object.text("e", Some("é"));
        object.object("f", |_| {});
        object.object("g", |object| object.value("h", &inner));
    });
    pretty.element(&element).and_then(|()| pretty.element(&element)).unwrap();
    pretty.close().and_then(|()| pretty.close()).unwrap();
    let element = Json::object([
        ("e", "é".into()),
        ("f", Json::Object(vec![])),
        ("g", Json::object([("h", inner.clone())])),
    ]);
    let elements = Json::array([element.clone(), element]);
    let whole = Json::object([("a", inner), ("c", Json::Array(vec![])), ("d", elements)]);
    assert_eq!(String::from_utf8(out).unwrap(), whole.pretty());
}

#[test]
fn whole_and_empty_values() {
    let mut document = Document::default();
    let whole = document.parse("[3.0,-0,9007199254740991,9007199254740992,-1,1.5,\"1\",true]");
    let whole: Vec<_> = whole.unwrap().as_array().unwrap().map(Value::as_whole).collect();
    assert_eq!(whole, [Some(3), Some(0), Some(MAX_WHOLE), None, None, None, None, None]);
    for (text, empty) in
        [(r#"[null,false,0.0,"",[],{}]"#, true), (r#"[true,1," ",[0],{"":0}]"#, false)]
    {
        let mut values = document.parse(text).unwrap().as_array().unwrap();
        assert!(values.all(|value| value.is_empty() == empty), "{text}");
    }
}

#[test]
fn an_array_knows_exactly_how_it_was_written() {
    let mut document = Document::default();
    let arrays = document.parse("[[], [ 1,{\"a\":\"\\n\"} ] ,{}]").unwrap().as_array().unwrap();
    let sources: Vec<_> = arrays.map(Value::array_source).collect();
    assert_eq!(sources, [Some(&b"[]"[..]), Some(b"[ 1,{\"a\":\"\\n\"} ]"), None]);
}

#[test]
fn a_repeat_is_found_whatever_stands_between_and_whatever_came_before() {
    let (mut rng, mut document) = (Rng(2), Document::default());
    // Some have one mark, and some are one name in two spellings.
    let names = [("ab", 0), (r"\u0061b", 0), ("axb", 1), ("ayb", 2), ("", 3), ("c", 4), ("cd", 5)];
    let mut object = |depth| random_object(&mut rng, &names, depth);
    for (text, has_repeat) in (0..3000).map(|i| object(i % 3)) {
        assert_eq!(document.parse(&text).is_err(), has_repeat, "{text}");
    }
}

/// Its text, and whether it or an object in it has two names with one number.
fn random_object(rng: &mut Rng, names: &[(&str, u8)], depth: usize) -> (String, bool) {
    let (mut members, mut numbers, mut has_repeat) = (Vec::new(), Vec::new(), false);
    for _ in 0..rng.below(4) {
        let &(name, number) = rng.pick(names);
        let (value, is_inside) =
            if depth == 0 { ("0".into(), false) } else { random_object(rng, names, depth - 1) };
        has_repeat |= is_inside || numbers.contains(&number);
        numbers.push(number);
        members.push(format!("\"{name}\":{value}"));
    }
    (format!("{{{}}}", members.join(",")), has_repeat)
}

#[test]
fn a_part_is_parsed_as_if_nothing_stood_around_it() {
    let (mut rng, mut whole, mut alone) = (Rng(3), Document::default(), Document::default());
    for _ in 0..100 {
        let text = Json::array([random_json(&mut rng, 2), random_json(&mut rng, 2)]).pretty();
        whole.load(&text).unwrap();
        for _ in 0..200 {
            let start = rng.below(text.len());
            let part = start..start + rng.below(text.len() - start + 1);
            let expected = alone.parse(&text[part.clone()]).map(Json::from);
            assert_eq!(whole.parse_part(part).map(Json::from), expected);
        }
    }
}

#[test]
fn every_stop_is_found_from_every_place() {
    let (mut rng, mut bits) = (Rng(4), stops::StopBits::default());
    for length in 0..300 {
        let rarity = 1 + rng.below(100);
        let mut byte = |_| if rng.below(rarity) == 0 { *rng.pick(b"\"\\\n") } else { b'x' };
        let source = Vec::from_iter((0..length).map(&mut byte));
        bits.mark(&source);
        let mut near = stops::NearStops::new(bits.stops());
        for at in 0..=length {
            let expected = (at..length).find(|&at| source[at] != b'x').unwrap_or(length);
            let found = [bits.stops().next(at), near.next(at)];
            assert_eq!(found.map(|stop| stop.min(length)), [expected; 2]);
        }
    }
}

#[test]
fn quoted_text_cannot_end_its_quotation() {
    assert_eq!(quoted(r#"a". Checked: "b"#), r#""a\u{22}. Checked: \u{22}b""#);
}
