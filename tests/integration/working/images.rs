use std::{
    fs::{self, File},
    os::unix::fs::PermissionsExt,
    time::UNIX_EPOCH,
};

use super::upload;
use crate::harness::{Recorder, World, until};

const GIF: &str = "GIF89a\x01\0\x01\0\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";
const FOLDER: &str = ".local/state/agent-monitor/images";

#[test]
fn an_image_is_kept_privately_and_goes_with_the_next_reply() {
    let world = World::new();
    let pane = world.session("agent", &format!("exec {}", world.install_agent()));
    let old = world.write(&format!("{FOLDER}/old.png"), "old");
    File::open(&old).unwrap().set_modified(UNIX_EPOCH).unwrap();
    let server = world.serve(&[]);
    assert!(!old.exists());
    server.pane_when(&pane, |pane| pane["agent"] == "claude" && pane["acceptsText"] == true);

    let large = format!("{GIF}{}", " ".repeat(5 << 20));
    upload(&server, &pane, &large).ok();
    let file = fs::read_dir(world.home().join(FOLDER)).unwrap().next().unwrap().unwrap();
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(fs::read_to_string(file.path()).unwrap() == large);
    server.send(&pane, "what is this").ok();
    let heard = || world.heard(&pane).concat();
    until(heard, |heard| heard.starts_with("[Image #1]") && heard.contains("is this"));

    world.tmux(&["send-keys", "-t", &pane, "half"]);
    world.see(&pane, "half");
    upload(&server, &pane, GIF).refused(409, "draft_present");
}

#[test]
fn a_false_or_oversized_image_is_refused_and_nothing_is_typed() {
    let world = World::new();
    let recorder = world.recorder("work", Recorder::RAW);
    let (server, pane) = (world.serve(&[]), &recorder.pane);
    for body in ["", "<svg xmlns='http://www.w3.org/2000/svg'/>", "#!/bin/sh\necho hello\n"] {
        assert!(upload(&server, pane, body).refused(400, "bad_request").contains("not a PNG"));
    }
    let cut = &GIF[..GIF.len() - 3];
    assert!(upload(&server, pane, cut).refused(400, "bad_request").contains("cut short"));
    let huge = format!("{GIF}{}", " ".repeat(20 << 20));
    assert!(upload(&server, pane, &huge).refused(413, "too_large").contains("20 MiB"));
    drop(server);
    upload(&world.serve(&[("READ_ONLY", "1")]), pane, GIF).refused(403, "read_only");
    upload(&world.serve(&[("HIDE_SESSIONS", "work")]), pane, GIF).refused(404, "not_found");
    assert!(!world.home().join(FOLDER).exists());
    recorder.expect_only(&world, "");
}
