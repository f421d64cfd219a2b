//! Tells whether a simple command runs tests.

use crate::event::file_name;

/// Programs that run tests unless they are told otherwise.
const RUNNERS: &str =
    "pytest py.test unittest tox nox jest vitest mocha ava rspec phpunit ctest bats nextest";
/// Programs that run tests when their subcommand is `test`, or a runner.
const TOOLS: &str =
    "cargo go npm pnpm yarn bun deno dotnet swift mix rails playwright flutter manage.py";
/// Programs that run tests when any of their targets is `test`.
const BUILDERS: &str = "make just mvn mvnw gradle gradlew xcodebuild rake zig";
/// Words that only run the program which follows.
const WRAPPERS: &str =
    "env time timeout sudo sh bash zsh python python3 npx bunx uv poetry bundle run exec";
/// Options whose next word is their value, such as a folder or a task to leave out.
const TAKE_A_VALUE: &str = "-C -F -f -p -pl -w -x --bin --cwd --dir --directory --exclude-task \
    --filter --manifest-path --package --prefix --workspace workspace";
/// Arguments with which no test is run.
const RUN_NOTHING: &str =
    "--co --collect-only --dry-run --help --list --listTests --no-run --version -h -list list";

/// Options that change only how a runner reports, or when the runner stops.
const REPORTING: &str = "-- -q -s -v -vv -x -xvs --nocapture --quiet --tb=short --verbose";
/// Options whose next word picks some of the tests.
const SELECTING: &str = "-g -k -t --grep --test";

pub fn runs_tests(command: &str) -> bool {
    let is_prefix = |word: &&str| {
        is_in(WRAPPERS, file_name(word))
            || word.contains('=')
            || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
    };
    let words: Vec<&str> = command.split_whitespace().skip_while(is_prefix).collect();
    let Some((path, arguments)) = words.split_first() else { return false };
    let is_test = |word: &str| {
        matches!(word, "test" | "tests") || word.starts_with("test:") || word.ends_with(":test")
    };
    let mut operands =
        words.windows(2).filter(|pair| !is_in(TAKE_A_VALUE, pair[0])).map(|pair| pair[1]);
    let is_operand = |word: &&str| {
        !(word.starts_with(['-', '+']) || is_in(WRAPPERS, word) || is_in(TAKE_A_VALUE, word))
    };
    match file_name(path) {
        _ if arguments.iter().any(|word| is_in(RUN_NOTHING, word)) => false,
        "node" => arguments.contains(&"--test"),
        name if is_in(RUNNERS, name) => true,
        name if is_in(BUILDERS, name) => operands.any(is_test),
        name if is_in(TOOLS, name) => {
            operands.find(is_operand).is_some_and(|word| is_test(word) || is_in(RUNNERS, word))
        }
        // A bare `test` is the shell's built-in command.
        name => {
            let stem = name.split('.').next().unwrap_or_default().replace('-', "_");
            path.contains(['/', '.']) && is_in("test tests run_tests", &stem)
        }
    }
}

/// Whether `command` runs every test that `other` does, as `pytest` does for `pytest a.py`.
pub fn includes(command: &str, other: &str) -> bool {
    fn words(command: &str) -> Vec<&str> {
        let words = command.split_whitespace();
        let from_runner = words.skip_while(|word| *word == "-m" || is_in(WRAPPERS, word));
        from_runner.filter(|word| !is_in(REPORTING, word)).collect()
    }
    let (mut own, other) = (words(command), words(other));
    // What a script or a build tool makes of its arguments is not known.
    let takes_filters = match own.first().copied() {
        Some("go") => own.pop_if(|last| *last == "./...").is_some(),
        name => name.is_some_and(|name| is_in(RUNNERS, name) || is_in(TOOLS, name)),
    };
    let selects = |word: &&str| !word.starts_with('-') || is_in(SELECTING, word);
    let is_whole = own.iter().all(|word| {
        !selects(word) || [RUNNERS, TOOLS, "run test"].iter().any(|list| is_in(list, word))
    });
    takes_filters
        && is_whole
        && other.strip_prefix(&own[..]).is_some_and(|more| more.iter().all(selects))
}

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

#[cfg(test)]
mod tests {
    use super::{includes, runs_tests};

    #[test]
    fn a_whole_suite_includes_its_parts_and_nothing_wider() {
        for (command, other, expected) in [
            ("pytest -q", "python -m pytest tests/test_cart.py -v -k total", true),
            ("npm test", "npm test -- cart", true),
            ("go test ./...", "go test ./cart", true),
            ("go test", "go test ./cart", false),
            ("pytest a.py", "pytest", false),
            ("pytest a.py", "pytest a.py b.py", false),
            ("cargo test --test a", "cargo test --test a --test b", false),
            ("cargo test", "cargo test --workspace", false),
            ("pytest", "DB=postgres pytest", false),
            ("./test.sh", "./test.sh slow", false),
            ("make test", "make test lint", false),
        ] {
            assert_eq!(includes(command, other), expected, "{command}, {other}");
        }
    }

    #[test]
    fn a_command_that_only_names_tests_runs_none() {
        for command in [
            "cargo +nightly test -p cart",
            "cargo nextest run",
            "npm run test:unit",
            "pnpm --filter web exec vitest",
            "yarn workspace web test",
            "node --test",
            "make -C tests clean test",
            "./gradlew :app:test",
            "python manage.py test",
            "sh ./test.sh",
        ] {
            assert!(runs_tests(command), "{command}");
        }
        for command in [
            "cargo clippy --tests",
            "cargo test --no-run",
            "cargo run --bin test",
            "./gradlew build -x test",
            "make -C tests clean",
            "npm uninstall jest",
            "npm install -D vitest",
            "pytest --collect-only",
            "npx playwright test --list",
            "test -f a",
        ] {
            assert!(!runs_tests(command), "{command}");
        }
    }
}
