//! Which entries are changes to the deployment: the tables of SPEC.md, "Changes".

use super::terms::text;
use crate::json::Value;

/// Who did what to which resource, by one entry.
pub struct Act<'a> {
    pub service: &'a str,
    pub method: &'a str,
    pub resource: &'a str,
    pub principal: &'a str,
    pub code: f64,
    pub policy_delta: Option<Value<'a>>,
}

/// Each service, less `.googleapis.com`, with what its watched methods contain.
const WATCHED_METHODS: [(&str, &[&str]); 5] = [
    (
        "cloudkms",
        &[
            "SetIamPolicy",
            "CreateCryptoKey",
            "UpdateCryptoKey",
            "DestroyCryptoKeyVersion",
            "RestoreCryptoKeyVersion",
            "ImportCryptoKeyVersion",
        ],
    ),
    (
        "storage",
        &["delete", "update", "patch", "setIamPermissions", "setIamPolicy", "lockRetentionPolicy"],
    ),
    (
        "iam",
        &[
            "CreateServiceAccountKey",
            "UploadServiceAccountKey",
            "DeleteServiceAccount",
            "DisableServiceAccount",
            "SetIamPolicy",
        ],
    ),
    ("cloudresourcemanager", &["SetIamPolicy"]),
    (
        "logging",
        &[
            "DeleteSink",
            "UpdateSink",
            "CreateExclusion",
            "UpdateExclusion",
            "UpdateBucket",
            "DeleteBucket",
            "UpdateSettings",
            "UpdateCmekSettings",
        ],
    ),
];

/// What the verbs that change a cluster start with.
const CLUSTER_VERBS: [&str; 8] =
    ["create", "update", "delete", "set", "start", "complete", "rollback", "cancel"];

const KUBERNETES_VERBS: [&str; 8] =
    ["create", "update", "patch", "delete", "deletecollection", "bind", "escalate", "impersonate"];

const WATCHED_NAMESPACE: &str = "governance-stack";
const WEBHOOKS: [&str; 2] = ["validatingwebhookconfigurations", "mutatingwebhookconfigurations"];
const WATCHED_OUTSIDE_NAMESPACES: [&str; 6] = [
    "clusterroles",
    "clusterrolebindings",
    WEBHOOKS[0],
    WEBHOOKS[1],
    "validatingadmissionpolicies",
    "validatingadmissionpolicybindings",
];

/// Exemption 2.
const ROUTINE_RESOURCES: [&str; 9] = [
    "leases",
    "events",
    "endpoints",
    "endpointslices",
    "tokenreviews",
    "selfsubjectrulesreviews",
    "subjectaccessreviews",
    "selfsubjectaccessreviews",
    "localsubjectaccessreviews",
];

/// Exemption 3: whole principals, and what others start with.
const CONTROLLERS: [&str; 6] = [
    "system:addon-manager",
    "system:kube-controller-manager",
    "system:kube-scheduler",
    "system:apiserver",
    "system:cluster-autoscaler",
    "system:vpa-admission-controller",
];
const CONTROLLER_PREFIXES: [&str; 5] = [
    "system:node:",
    "system:gke-",
    "system:serviceaccount:kube-system:",
    "system:serviceaccount:gmp-system:",
    "system:serviceaccount:gke-managed-",
];

/// Exemption 4.
const CA_INJECTOR: &str = "system:serviceaccount:cert-manager:cert-manager-cainjector";

/// Exemption 5. Google retries after the codes INVALID_ARGUMENT and ABORTED.
const AGENT_MANAGER: &str = "service-agent-manager@system.gserviceaccount.com";
const RETRIED_CODES: [f64; 2] = [3.0, 10.0];

pub fn is_change(log: &str, act: &Act) -> bool {
    let log = log.to_ascii_lowercase().replace("%2f", "/");
    if !log.is_empty() && !log.contains("cloudaudit.googleapis.com/activity") {
        return false;
    }
    let (service, method) = (act.service.to_ascii_lowercase(), act.method.to_ascii_lowercase());
    let verb = method.rsplit('.').next().unwrap_or_default();
    match service.strip_suffix(".googleapis.com") {
        Some("container") if !method.starts_with("io.k8s.") => {
            CLUSTER_VERBS.iter().any(|start| verb.starts_with(start))
        }
        Some("container") => is_kubernetes_change(act, &method, verb),
        None => service == "k8s.io" && is_kubernetes_change(act, &method, verb),
        Some("cloudresourcemanager") if sets_up_service_agents(act, verb) => false,
        Some(service) => WATCHED_METHODS
            .iter()
            .filter(|(watched, _)| *watched == service)
            .flat_map(|(_, parts)| *parts)
            .any(|part| method.contains(&part.to_ascii_lowercase())),
    }
}

/// `GROUP/VERSION/[namespaces/NS/]RESOURCE/NAME[/SUB]`.
#[derive(Default)]
struct Target<'a> {
    /// A namespace counts as inside itself.
    namespace: Option<&'a str>,
    resource: &'a str,
    subresource: Option<&'a str>,
}

impl<'a> Target<'a> {
    /// Goes by position, since an object may be named like a resource.
    fn of(name: &'a str) -> Self {
        let names: Vec<&str> = name.trim_start_matches('/').split('/').skip(2).collect();
        let (namespace, within) = match names[..] {
            ["namespaces", namespace] | ["namespaces", namespace, "status" | "finalize"] => {
                (Some(namespace), &names[..])
            }
            ["namespaces", namespace, ..] => (Some(namespace), &names[2..]),
            _ => (None, &names[..]),
        };
        let resource = within.first().copied().unwrap_or_default();
        Self { namespace, resource, subresource: within.get(2).copied() }
    }
}

fn is_kubernetes_change(act: &Act, method: &str, verb: &str) -> bool {
    let name = act.resource.to_ascii_lowercase();
    let Target { namespace, resource, subresource } = Target::of(&name);
    let is_watched = match namespace {
        Some(namespace) => namespace == WATCHED_NAMESPACE,
        None => WATCHED_OUTSIDE_NAMESPACES.contains(&resource),
    };
    let exemptions = [
        subresource == Some("status") || method.contains(".status."),
        ROUTINE_RESOURCES.contains(&resource),
        CONTROLLERS.contains(&act.principal)
            || CONTROLLER_PREFIXES.iter().any(|prefix| act.principal.starts_with(prefix)),
        act.principal == CA_INJECTOR
            && matches!(verb, "patch" | "update")
            && namespace.is_none()
            && WEBHOOKS.contains(&resource),
    ];
    KUBERNETES_VERBS.contains(&verb) && is_watched && !exemptions.contains(&true)
}

/// Exemption 5.
fn sets_up_service_agents(act: &Act, verb: &str) -> bool {
    let deltas = |name| act.policy_delta?.get(name).filter(|deltas| !deltas.is_empty());
    let is_routine = match deltas("bindingDeltas") {
        None => RETRIED_CODES.contains(&act.code),
        Some(bindings) => {
            act.code == 0.0
                && bindings.as_array().is_some_and(|mut all| all.all(adds_service_agent))
        }
    };
    verb == "setiampolicy"
        && act.principal == AGENT_MANAGER
        && deltas("auditConfigDeltas").is_none()
        && is_routine
}

fn adds_service_agent(binding: Value) -> bool {
    let [action, member, role] =
        ["action", "member", "role"].map(|name| text(binding.get(name)).to_ascii_lowercase());
    let is_word = |text: &str, also| text.chars().all(|c| c.is_ascii_alphanumeric() || c == also);
    let account = between(&member, "serviceaccount:service-", ".iam.gserviceaccount.com");
    let (number, domain) = account.and_then(|account| account.split_once('@')).unwrap_or_default();
    action == "add"
        && !number.is_empty()
        && number.chars().all(|c| c.is_ascii_digit())
        && !domain.is_empty()
        && is_word(domain, '-')
        && between(&role, "roles/", "serviceagent").is_some_and(|name| is_word(name, '.'))
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    text.strip_prefix(start)?.strip_suffix(end)
}
