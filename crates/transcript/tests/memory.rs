//! This test measures the whole process, so the test has a file, and thus a process, to itself.
#![cfg(target_os = "linux")]

use std::fs;

use model::PageCursor;
use transcript::Transcript;

fn peak_mib() -> usize {
    let status = fs::read_to_string("/proc/self/status").expect("Linux has it");
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    peak.and_then(|kib| kib.trim().parse::<usize>().ok()).expect("it has the peak") / 1024
}

#[test]
fn a_large_structured_result_costs_memory_in_proportion() {
    let rows = r#"{"a":1},"#.repeat(512 * 1024);
    let call = r#"{"type":"assistant","message":{"content":[{"type":"tool_use","id":"t","name":"Query"}]}}"#;
    let result =
        r#""message":{"content":[{"type":"tool_result","tool_use_id":"t","content":"rows"}]}"#;
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(
        &file,
        format!("{call}\n{{\"toolUseResult\":[{rows}0],\"type\":\"user\",{result}}}\n"),
    )
    .unwrap();

    let before = peak_mib();
    let page = Transcript::Claude(file.path().into()).read(&PageCursor::default()).unwrap();
    let used = peak_mib() - before;
    assert_eq!(page.messages[0].tool.as_ref().unwrap().output.as_deref(), Some("rows"));
    println!("4 MiB took {used} MiB");
    assert!(used < 32);
}
