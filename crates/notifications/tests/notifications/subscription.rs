use clap::{Args, Command};
use notifications::{Services, Subscription};

/// The browser's keys in RFC 8291's example.
fn at(endpoint: &str) -> Subscription {
    Subscription {
        endpoint: endpoint.parse().unwrap(),
        p256dh: "BCVxsr7N_eNgVRqvHtD0zTZsEc6-VV-JvLexhqUzORcxaOzi6-AYWXvTBHm4bjyPjs7Vd8pZGH6SRpkNtoIAiw4".into(),
        auth: "BTBZMqHH6r4Tts7J_aSIgg".into(),
        origin: "https://box.example".into(),
    }
}

#[test]
fn an_endpoint_must_be_a_push_service_over_https() {
    let others = ["https://push.example:8443".parse().unwrap()];
    for (endpoint, expected) in [
        ("https://fcm.googleapis.com/fcm/send/a", true),
        ("https://web.push.apple.com/a", true),
        ("https://updates.push.services.mozilla.com/wpush/v2/a", true),
        ("https://push.example:8443/a", true),
        ("https://push.example/a", false),
        ("http://fcm.googleapis.com/a", false),
        ("https://fcm.googleapis.com:8443/a", false),
        ("https://fcm.googleapis.com.other.example/a", false),
        ("https://fcm.googleapis.com@other.example/a", false),
        ("https://notpush.apple.com/a", false),
        ("https://127.0.0.1/a", false),
    ] {
        assert_eq!(at(endpoint).check(&others).is_ok(), expected, "{endpoint}");
    }
    let short_secret = Subscription { auth: "AAAA".into(), ..at("https://push.example:8443/a") };
    assert!(short_secret.check(&others).unwrap_err().error.contains("16 bytes"));
}

#[test]
fn an_ntfy_address_must_end_in_a_topic() {
    for (url, expected) in [
        ("https://ntfy.example/my-topic_1", true),
        ("https://ntfy.example/under/a/path/", true),
        ("https://ntfy.example", false),
        ("https://ntfy.example/two words", false),
    ] {
        let parser = Services::augment_args(Command::new("test"));
        assert_eq!(
            parser.try_get_matches_from(["test", "--ntfy-url", url]).is_ok(),
            expected,
            "{url}"
        );
    }
}
