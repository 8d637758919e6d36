//! All of rpathfix/c.h for Rust, under the same names. That header says what each does. Copy this file into a program,
//! and write `mod rpathfix;`.

#![allow(dead_code, non_camel_case_types)]

use std::ffi::{c_char, c_int, c_void};

pub const RPATHFIX_OK: c_int = 0;
pub const RPATHFIX_BAD_OPTION: c_int = 1;
pub const RPATHFIX_NOT_FOUND: c_int = 2;
pub const RPATHFIX_IO: c_int = 3;
pub const RPATHFIX_MALFORMED: c_int = 4;
pub const RPATHFIX_LIMIT: c_int = 5;
pub const RPATHFIX_NO_ROOM: c_int = 6;
pub const RPATHFIX_FROZEN: c_int = 7;
pub const RPATHFIX_LOCKED: c_int = 8;
pub const RPATHFIX_CHANGED: c_int = 9;
pub const RPATHFIX_CANCELLED: c_int = 10;
pub const RPATHFIX_HALF_APPLIED: c_int = 11;
pub const RPATHFIX_INTERNAL: c_int = 12;

#[repr(C)]
pub struct rpathfix_inspector([u8; 0]);
#[repr(C)]
pub struct rpathfix_result([u8; 0]);
#[repr(C)]
pub struct rpathfix_reply([u8; 0]);

pub type rpathfix_progress =
    unsafe extern "C" fn(context: *mut c_void, stage: *const c_char, done: usize, total: usize) -> c_int;
pub type rpathfix_catalog =
    unsafe extern "C" fn(context: *mut c_void, question: *const c_char, reply: *mut rpathfix_reply) -> c_int;

#[link(name = "rpathfix")]
unsafe extern "C" {
    pub fn rpathfix_version() -> *const c_char;
    pub fn rpathfix_newest_macos() -> *const c_char;
    pub fn rpathfix_rules(request: *const c_char, result: *mut *mut rpathfix_result) -> c_int;
    pub fn rpathfix_inspector_new(
        options: *const c_char,
        progress: Option<rpathfix_progress>,
        context: *mut c_void,
        inspector: *mut *mut rpathfix_inspector,
        error: *mut *mut rpathfix_result,
    ) -> c_int;
    pub fn rpathfix_inspector_free(inspector: *mut rpathfix_inspector);
    pub fn rpathfix_environments(options: *const c_char, result: *mut *mut rpathfix_result) -> c_int;
    pub fn rpathfix_settings_problems(options: *const c_char, result: *mut *mut rpathfix_result) -> c_int;
    pub fn rpathfix_check(
        inspector: *const rpathfix_inspector,
        request: *const c_char,
        result: *mut *mut rpathfix_result,
    ) -> c_int;
    pub fn rpathfix_explain(
        inspector: *const rpathfix_inspector,
        text: *const c_char,
        size: usize,
        result: *mut *mut rpathfix_result,
    ) -> c_int;
    pub fn rpathfix_preview(
        inspector: *const rpathfix_inspector,
        plan: *const c_char,
        size: usize,
        result: *mut *mut rpathfix_result,
    ) -> c_int;
    pub fn rpathfix_trace(
        inspector: *const rpathfix_inspector,
        request: *const c_char,
        result: *mut *mut rpathfix_result,
    ) -> c_int;
    pub fn rpathfix_why(
        inspector: *const rpathfix_inspector,
        request: *const c_char,
        result: *mut *mut rpathfix_result,
    ) -> c_int;
    pub fn rpathfix_show(
        inspector: *const rpathfix_inspector,
        request: *const c_char,
        result: *mut *mut rpathfix_result,
    ) -> c_int;
    pub fn rpathfix_image(
        inspector: *const rpathfix_inspector,
        request: *const c_char,
        result: *mut *mut rpathfix_result,
    ) -> c_int;
    pub fn rpathfix_owner(
        inspector: *const rpathfix_inspector,
        request: *const c_char,
        result: *mut *mut rpathfix_result,
    ) -> c_int;
    pub fn rpathfix_images(
        inspector: *const rpathfix_inspector,
        request: *const c_char,
        result: *mut *mut rpathfix_result,
    ) -> c_int;
    pub fn rpathfix_plan(
        inspector: *const rpathfix_inspector,
        report: *const rpathfix_result,
        request: *const c_char,
        result: *mut *mut rpathfix_result,
    ) -> c_int;
    pub fn rpathfix_plan_after(
        inspector: *const rpathfix_inspector,
        report: *const rpathfix_result,
        searches: *const *const rpathfix_result,
        count: usize,
        request: *const c_char,
        result: *mut *mut rpathfix_result,
    ) -> c_int;
    pub fn rpathfix_search(
        inspector: *const rpathfix_inspector,
        report: *const rpathfix_result,
        request: *const c_char,
        list: Option<rpathfix_catalog>,
        fetch: Option<rpathfix_catalog>,
        context: *mut c_void,
        result: *mut *mut rpathfix_result,
    ) -> c_int;
    pub fn rpathfix_reply_set(reply: *mut rpathfix_reply, text: *const c_char) -> c_int;
    pub fn rpathfix_builds_in(output: *const c_char, size: usize, result: *mut *mut rpathfix_result) -> c_int;
    pub fn rpathfix_preview_search(
        inspector: *const rpathfix_inspector,
        search: *const rpathfix_result,
        request: *const c_char,
        result: *mut *mut rpathfix_result,
    ) -> c_int;
    pub fn rpathfix_preview_mends(
        preview: *const rpathfix_result,
        report: *const rpathfix_result,
        request: *const c_char,
        result: *mut *mut rpathfix_result,
    ) -> c_int;
    pub fn rpathfix_trace_search_for(
        trace: *const rpathfix_result,
        request: *const c_char,
        result: *mut *mut rpathfix_result,
    ) -> c_int;
    pub fn rpathfix_apply(plan: *const rpathfix_result, result: *mut *mut rpathfix_result) -> c_int;
    pub fn rpathfix_repairs(options: *const c_char, result: *mut *mut rpathfix_result) -> c_int;
    pub fn rpathfix_undo(options: *const c_char, request: *const c_char, result: *mut *mut rpathfix_result) -> c_int;
    pub fn rpathfix_edit(options: *const c_char, request: *const c_char, result: *mut *mut rpathfix_result) -> c_int;
    pub fn rpathfix_hook(
        options: *const c_char,
        request: *const c_char,
        progress: Option<rpathfix_progress>,
        context: *mut c_void,
        result: *mut *mut rpathfix_result,
    ) -> c_int;
    pub fn rpathfix_bundle(
        options: *const c_char,
        request: *const c_char,
        progress: Option<rpathfix_progress>,
        context: *mut c_void,
        result: *mut *mut rpathfix_result,
    ) -> c_int;
    pub fn rpathfix_render(
        answer: *const rpathfix_result,
        request: *const c_char,
        result: *mut *mut rpathfix_result,
    ) -> c_int;
    pub fn rpathfix_printable(text: *const c_char, size: usize, result: *mut *mut rpathfix_result) -> c_int;
    pub fn rpathfix_result_json(result: *const rpathfix_result) -> *const c_char;
    pub fn rpathfix_result_text(result: *const rpathfix_result) -> *const c_char;
    pub fn rpathfix_result_free(result: *mut rpathfix_result);
}
