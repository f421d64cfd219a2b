//! The file that a dialog would edit, on recordings of the real agents.

use detect::Rules;
use serde_json::Value;

#[test]
fn a_dialog_names_the_file_that_it_would_edit_and_no_earlier_one() {
    let rules = Rules::builtin();
    for (recording, expected) in [
        ("claude-perm-edit-45x30", &["cart.js"][..]),
        ("claude-perm-write-80x24", &["NOTES.md"]),
        ("claude-2.0.77-write-80x24", &["NOTES.md"]),
        ("claude-perm-bash-80x24", &[]),
        ("codex-approve-patch-80x24", &["/tmp/demo2/home/shop/discount_25.py"]),
        ("codex-approve-patch-45x30", &["/tmp/demo2/home/shop/discount_27.py"]),
        ("gemini-approve-edit-80x24", &["discount_6.py"]),
        ("opencode-approve-edit-80x24", &["discount_1.py"]),
        ("opencode-done-after-edit-80x24", &[]),
    ] {
        let path = format!("{}/tests/screens/{recording}.json", env!("CARGO_MANIFEST_DIR"));
        let file: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        let [agent, screen] = ["agent", "screen"].map(|key| file[key].as_str().unwrap());
        assert_eq!(rules.edited_files(agent, screen), expected, "{recording}");
    }
}
