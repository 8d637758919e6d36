//! Checks an environment through the C API within a time limit, and prints the report's JSON. It needs no crate, only
//! rpathfix.rs beside it:
//!
//!     rustc check.rs -o sample_check_rs -C link-args="$(pkg-config --libs rpathfix)"
//!
//! usage: sample_check_rs PREFIX SECONDS

mod rpathfix;

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::process::ExitCode;
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use rpathfix::*;

/// Makes a call that sets a result. Gives its JSON, or else the status and the message.
fn answer_of(call: impl FnOnce(*mut *mut rpathfix_result) -> c_int) -> Result<String, (c_int, String)> {
    let mut result = null_mut();
    let status = call(&mut result);
    let read = if status == RPATHFIX_OK { rpathfix_result_json } else { rpathfix_result_text };
    // SAFETY: the string is never null, and is copied before its result is freed.
    let text = unsafe {
        let text = CStr::from_ptr(read(result)).to_string_lossy().into_owned();
        rpathfix_result_free(result);
        text
    };
    if status == RPATHFIX_OK { Ok(text) } else { Err((status, text)) }
}

extern "C" fn has_time(deadline: *mut c_void, _stage: *const c_char, _done: usize, _total: usize) -> c_int {
    // SAFETY: it is the Instant of check(), which outlives the inspector.
    c_int::from(Instant::now() < unsafe { *deadline.cast::<Instant>() })
}

/// A larger program would use serde_json.
fn options_for(prefix: &str) -> CString {
    let escaped: String = prefix.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect();
    CString::new(format!(r#"{{"prefix": "{escaped}"}}"#)).expect("escapes hold no NUL")
}

fn check(prefix: &str, mut deadline: Instant) -> Result<String, (c_int, String)> {
    let options = options_for(prefix);
    let context = (&raw mut deadline).cast();
    let mut inspector = null_mut();
    // SAFETY: each pointer is valid for as long as rpathfix/c.h asks.
    unsafe {
        answer_of(|error| rpathfix_inspector_new(options.as_ptr(), Some(has_time), context, &mut inspector, error))?;
        let report = answer_of(|result| rpathfix_check(inspector, null(), result));
        rpathfix_inspector_free(inspector);
        report
    }
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().collect();
    let (Some(prefix), Some(Ok(seconds))) = (arguments.get(1), arguments.get(2).map(|word| word.parse::<u32>())) else {
        eprintln!("usage: sample_check_rs PREFIX SECONDS");
        return ExitCode::from(2);
    };
    match check(prefix, Instant::now() + Duration::from_secs(seconds.into())) {
        Ok(json) => {
            print!("{json}");
            return ExitCode::SUCCESS;
        }
        Err((RPATHFIX_CANCELLED, _)) => eprintln!("out of time"),
        Err((_, message)) => eprint!("{message}"),
    }
    ExitCode::from(2)
}
