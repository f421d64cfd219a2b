//! What people do at a shell, and the status that each situation should get.

pub struct Situation {
    /// The shells in which the steps can be typed.
    pub shells: &'static str,
    /// Each step is typed once the one before has ended. `^C` and `^Z` are keys, `…` starts a step
    /// that waits for no prompt, and a step that ends with `…` gets no Enter.
    pub steps: &'static [&'static str],
    /// Text that is on the screen once the last step has had its effect.
    pub shown: &'static str,
    /// The expected status without shell-init, and with shell-init.
    pub status: [&'static str; 2],
    /// Part of the expected reason.
    pub reason: &'static str,
}

const fn any(
    steps: &'static [&'static str],
    shown: &'static str,
    status: &'static str,
    reason: &'static str,
) -> Situation {
    Situation { shells: "bash zsh fish", steps, shown, status: [status; 2], reason }
}

impl Situation {
    const fn only(self, shells: &'static str) -> Self {
        Self { shells, ..self }
    }

    /// Sets another status for a shell without shell-init, where the screen alone can't tell.
    const fn unaided(self, status: &'static str) -> Self {
        Self { status: [status, self.status[1]], ..self }
    }
}

pub const FILES: [(&str, &str); 15] = [
    ("Cargo.toml", "[package]\nname = \"shop\"\nedition = \"2021\"\n"),
    (
        "src/lib.rs",
        r#"use std::env::var;
        #[test] fn adds() { if var("SLOW").is_ok() { std::thread::park() } }
        #[test] fn total() { assert!(var("BAD").is_err()) }"#,
    ),
    ("broken/Cargo.toml", "[package]\nname = \"broken\"\nedition = \"2021\"\n"),
    ("broken/src/lib.rs", "pub fn f() -> u8 { \"x\" }"),
    (
        "test_cart.py",
        "import os, time, unittest\nclass T(unittest.TestCase):\n \
         def test_a(self): assert not os.getenv('BAD')\n \
         def test_b(self): time.sleep(600 if os.getenv('SLOW') else 0)\n",
    ),
    ("package.json", r#"{"scripts": {"test": "node --test cart.test.js", "dev": "node dev.js"}}"#),
    (
        "cart.test.js",
        "const test = require('node:test');\ntest('adds', () => {});\n\
         test('total', () => { if (process.env.BAD) throw new Error('no') });\n\
         test('tax', () => process.env.SLOW && new Promise((r) => setTimeout(r, 600000)));",
    ),
    ("dev.js", "console.error(new Error('cart is undefined')); setInterval(() => {}, 1000);"),
    ("web/.keep", ""),
    ("Makefile", "good:\n\t@echo built\nbad:\n\t@cc bad.c\nslow:\n\t@echo linking; sleep 600\n"),
    ("bad.c", "int main(){return x;}\n"),
    ("build.log", "error: linker failed\ntest result: FAILED. 1 passed; 2 failed\n"),
    ("notes.txt", "Do you want to continue? [y/N]\n"),
    ("nonl.txt", "Overwrite config? [y/N] "),
    ("deploy.sh", "echo Deploying\nread -p 'Continue? [y/N] ' a\necho \"got $a\"\nsleep 600\n"),
];

pub const ALL: &[Situation] = &[
    // At the prompt.
    any(&[], "", "idle", "prompt"),
    any(&["echo continue? [y/N]…"], "[y/N]", "idle", "prompt"),
    any(&["cat build.log"], "2 failed", "idle", ""),
    any(&["grep -n error: build.log"], "1:error", "idle", ""),
    any(&["cat notes.txt"], "[y/N]", "idle", ""),
    any(&["cat nonl.txt"], "[y/N]", "idle", ""),
    any(&["make bad", "ls src"], "lib.rs", "idle", ""),
    any(&["…sleep 600", "^C"], "^C", "idle", ""),
    any(&["…sleep 600", "^Z"], "^Z", "idle", "suspended"),
    // Ended well.
    any(&["cargo build --offline"], "Finished", "done", "cargo build"),
    any(&["BAD=1 cargo test --lib", "cargo test --lib"], "result: ok", "done", "passed: 2 tests"),
    any(&["pytest"], "2 passed", "done", "passed: 2 tests"),
    any(&["python3 -m unittest"], "OK", "done", "passed: 2 tests"),
    any(&["npm test"], "fail 0", "done", "npm test passed: 3 tests"),
    any(&["make"], "built", "done", "make finished"),
    // Ended badly.
    any(&["BAD=1 cargo test --lib"], "FAILED", "failed", "failed: 1 of 2"),
    any(&["cd broken; cargo build"], "not compile", "failed", "mismatched types"),
    any(&["BAD=1 pytest"], "1 failed", "failed", "failed: 1 of 2"),
    any(&["BAD=1 npm test"], "Error: no", "failed", "failed"),
    any(&["make bad", ""], "Error 1", "failed", "make bad failed"),
    any(&["make bad", "vim bad.c…"], "vim bad.c", "failed", "make bad failed"),
    any(&["cargoo test"], "command", "failed", "command not found"),
    any(&["python3 -c '{}[1]'"], "KeyError", "failed", "KeyError: 1"),
    any(&["python3 -c 'import ctypes; ctypes.string_at(0)'"], "", "failed", "python3 failed"),
    any(&["false"], "", "failed", "").unaided("idle").only("bash zsh"),
    any(&["false"], "", "failed", "false failed").only("fish"),
    // Still running.
    any(&["make bad", "…sleep 600"], "sleep 600", "running", "sleep 600"),
    any(&["…SLOW=1 cargo test --lib"], "running 2 tests", "running", "cargo test"),
    any(&["…BAD=1 SLOW=1 pytest"], "py F", "running", "pytest"),
    any(&["…SLOW=1 npm test"], "node --test", "running", "npm"),
    any(&["…npm run dev"], "Error: cart", "running", "npm"),
    any(&["…make slow"], "linking", "running", "make slow"),
    any(&["…bash -c 'echo build\"\"ing; sleep 600; :'"], "building", "running", ""),
    any(&["…printf 'Down%sing: ' load; sleep 600"], "Downloading:", "running", ""),
    any(&["…tail -f build.log"], "2 failed", "running", "tail"),
    any(&["…tail -f notes.txt"], "[y/N]", "running", "tail"),
    any(&["…tail -f nonl.txt"], "[y/N]", "running", "tail"),
    any(&["…bash deploy.sh", "…y"], "got y", "running", ""),
    // Blocked on a person.
    any(&["…bash deploy.sh"], "[y/N]", "waiting", "Continue? [y/N]"),
    any(&["…read -p 'Continue? [y/N] ' a"], "", "waiting", "Continue?").only("bash"),
    any(&["…read 'a?Continue? [y/N] '"], "", "waiting", "Continue?").only("zsh"),
    any(&["…read -P 'Continue? [y/N] ' a"], "", "waiting", "Continue?").only("fish"),
    any(&["…select e in staging live; do break; done"], "2) live", "waiting", "").only("bash zsh"),
    any(&["…echo \"unclosed"], "", "waiting", "not complete").only("bash"),
    any(&["…rm -i notes.txt"], "remove", "waiting", "notes.txt"),
    any(&["…git add -p"], "Stage", "waiting", "Stage"),
    any(&["…python3 -c 'input(\"Customer name: \")'"], "", "waiting", "Customer name:"),
    any(&["…python3 -c 'import getpass; getpass.getpass()'"], "", "waiting", "password"),
    any(&["…ssh-keygen -t ed25519 -f notes.txt"], "(y/n)", "waiting", "Overwrite"),
    any(&["…ssh-keygen -t ed25519 -f key"], "passphrase", "waiting", "password"),
    any(&["…cd web && npm init"], "package name", "waiting", "package name"),
    // An editor, pager or REPL is open.
    any(&["…vim -n notes.txt"], "2L", "idle", "open"),
    any(&["…less build.log"], "(END)", "idle", "less is open"),
    any(&["…seq 200 | LESS=FRX less"], "\n:", "idle", "less is open"),
    any(&["…node"], "\n>", "idle", "node is open"),
    any(&["…python3", "…1/0"], "ZeroDivisionError", "idle", "open"),
    any(&["…python3 -m pdb test_cart.py"], "(Pdb)", "idle", "open"),
];
