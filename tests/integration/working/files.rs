use serde_json::json;

use super::{path, sh};
use crate::harness::{Response, Server, TOKEN, World};

const GIF: &[u8] = b"GIF89a\x01\0\x01\0\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";

const REPOSITORY: &str = r#"
cd shop; git init -q; mkdir -p src/deep swapped; echo 'ignored*' > .gitignore
echo '<script>1</script>' | tee page.html > drawing.svg; echo code > src/deep/cart.js; echo x > swapped/secret
ln -s ../secret link; git add .; git -c user.name=t -c user.email=t@t commit -qm first
echo outside | tee ../secret ../other.md ignored > ignored.md; rm -r swapped; ln -s .. swapped
echo loose > untracked; seq 200000 > huge; printf 'a\0b' > binary; mkfifo pipe; ln -s ../secret ~/plans/link.md
"#;

fn shop(world: &World) -> String {
    world.write("shop/logo.gif", GIF);
    world.write("shop/.env", format!("KEY={TOKEN}\n"));
    world.write("shots/home.gif", GIF);
    world.write("plans/next.md", "# The plan\n");
    sh(world, REPOSITORY);
    let pane = world.session("shop", &format!("cd shop; exec {}", world.install_agent()));
    world.see(&pane, "for shortcuts");
    let id = "00000001-0000-0000-0000-000000000000";
    let session = json!({"sessionId": id, "status": "idle"}).to_string();
    world.write(&format!(".claude/sessions/{}.json", world.format(&pane, "#{pane_pid}")), session);
    let home = world.home().display().to_string();
    let said =
        format!("See {home}/shots/home.gif, `~/plans/next.md`, ~/plans/link.md and {home}/secret.");
    let lines = [
        json!({"type": "user", "message": {"content": format!("{home}/other.md")}}),
        json!({"type": "assistant", "message": {"content": [{"type": "text", "text": said}]}}),
    ];
    world.write(
        &format!(".claude/projects/-shop/{id}.jsonl"),
        lines.map(|line| format!("{line}\n")).concat(),
    );
    pane
}

fn file(server: &Server, pane: &str, file: &str) -> Response {
    server.get(&path("/api/pane/file", &[("paneId", pane), ("path", file)]))
}

#[test]
fn a_file_is_given_as_text_or_as_an_image_masked_and_cut() {
    let world = World::new();
    let (pane, server) = (shop(&world), world.serve(&[]));
    for name in ["page.html", "drawing.svg"] {
        let page = file(&server, &pane, name);
        assert_eq!(
            (&*page.text, page.header("content-type")),
            ("<script>1</script>\n", "text/plain; charset=utf-8")
        );
        assert!(page.header("content-security-policy").starts_with("sandbox"));
        assert_eq!(page.header("x-content-type-options"), "nosniff");
    }
    assert_eq!(file(&server, &pane, "logo.gif").header("content-type"), "image/gif");
    assert_eq!(file(&server, &pane, ".env").text, format!("KEY={}\n", "•".repeat(TOKEN.len())));
    file(&server, &pane, "binary").refused(400, "bad_request");

    let huge = file(&server, &pane, "huge");
    assert!(huge.text.len() < 600_000 && huge.text.contains("is cut here"));
    let from = huge.header("next-from");
    let rest =
        server.get(&path("/api/pane/file", &[("paneId", &pane), ("path", "huge"), ("from", from)]));
    assert_eq!(
        rest.text.lines().next().unwrap().parse(),
        from.parse::<u32>().map(|number| number + 1)
    );

    world.write("shop/src/deep/cart.js", "newer\n");
    let before = [("paneId", &*pane), ("path", "src/deep/cart.js"), ("side", "before")];
    assert_eq!(server.get(&path("/api/pane/file", &before)).text, "code\n");
    let folder =
        |name| server.get(&path("/api/pane/folder", &[("paneId", &pane), ("path", name)])).ok();
    assert_eq!(folder("src")["entries"], json!(["src/deep/"]));
    assert_eq!(folder("cart.js")["entries"], json!(["src/deep/cart.js"]));
}

#[test]
fn only_the_repositorys_files_and_the_images_and_plans_that_the_agent_named_can_be_reached() {
    let world = World::new();
    let (pane, server) = (shop(&world), world.serve(&[]));
    server.pane_when(&pane, |pane| pane["agent"] == "claude");
    let at_home = |name: &str| format!("{}/{name}", world.home().display());
    let allowed = ["untracked".to_owned(), "~/plans/next.md".to_owned(), at_home("shots/home.gif")];
    for name in &allowed {
        assert_eq!(file(&server, &pane, name).status, 200, "{name}");
    }
    let inside = [
        "../secret",
        "src/../../secret",
        "link",
        "swapped/secret",
        ".git/config",
        "ignored",
        "ignored.md",
        "pipe",
        "src",
        "p*",
        "",
    ];
    let outside =
        ["secret", "other.md", "plans/link.md", "shop/../secret", "shop/../plans/next.md"]
            .map(at_home);
    for name in inside.into_iter().chain(outside.iter().map(String::as_str)) {
        file(&server, &pane, name).refused(404, "not_found");
    }
    server
        .get(&path("/api/pane/folder", &[("paneId", &pane), ("path", "..")]))
        .refused(404, "not_found");

    drop(server);
    let server = world.serve(&[("READ_ONLY", "1")]);
    assert_eq!(file(&server, &pane, "src/deep/cart.js").text, "code\n");
    for name in &allowed {
        file(&server, &pane, name).refused(404, "not_found");
    }
    let after = [("paneId", &*pane), ("path", "untracked"), ("side", "after")];
    server.get(&path("/api/pane/file", &after)).refused(404, "not_found");
    assert!(
        !server.get(&path("/api/pane/folder", &[("paneId", &pane)])).text.contains("untracked")
    );
}
