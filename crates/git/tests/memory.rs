//! This test is alone in its executable, so that no other test adds to the peak of memory.
#![cfg(target_os = "linux")]

mod support;

use model::{Comparison, DiffPage, Scope};

use self::support::Shop;

fn peak_kib() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").expect("Linux has it");
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).expect("a peak");
    peak.trim_end_matches("kB").trim().parse().expect("a number")
}

#[tokio::test]
async fn a_huge_branch_and_a_huge_diff_are_read_in_pages_of_little_memory() {
    // The list of files and the diff would each take over 3 MB if held whole.
    let shop =
        Shop::new("seq -f '%0170g' 10000 > long; save; git checkout -qb topic; echo small > small");
    shop.changes(Scope::Branch, None).await;
    shop.sh("folder=$(printf '%0200d/%0200d' 1 2); mkdir -p $folder; rm small
        seq -f 'x%0170g' 10000 > long; (cd $folder; seq 4999 | xargs touch); save");
    let (repository, before) = (shop.open().await, peak_kib());
    let comparison = Comparison { scope: Scope::Branch, ..Comparison::default() };

    let last = repository.changes(&comparison, None, 4500).await.unwrap();
    assert_eq!((last.total, last.files.len(), last.more), (5000, 500, false));
    assert_eq!((&*last.files[499].path, last.files[499].added), ("long", Some(10_000)));
    drop(last);

    let (mut next, mut lines) = (Some(0), 0);
    while let Some(from) = next {
        let file = repository.changed_file(&comparison, None, "long", None).await.unwrap();
        let page = file.diff(&DiffPage { from, ..DiffPage::default() }).await.unwrap();
        for line in page.text.lines().skip(1) {
            let number: usize = line.trim_start_matches(['-', '+', 'x']).parse().unwrap();
            assert_eq!((number, line.starts_with('+')), (lines % 10_000 + 1, lines >= 10_000));
            lines += 1;
        }
        next = page.next;
    }
    assert_eq!(lines, 20_000);
    let grown = peak_kib() - before;
    assert!(grown < 2500, "memory grew by {grown} KiB");
}
