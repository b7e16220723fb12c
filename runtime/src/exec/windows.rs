//! A program and its descendants on Windows: a job object, which they cannot leave. The system ends the job when
//! its handle is closed, as it is when this process dies. There is no polite signal, and so no grace.

#![expect(unsafe_code, reason = "the standard library has no job objects")]

use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::ptr::{null, null_mut};
use std::time::Duration;

use parking_lot::Mutex;
use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, TH32CS_SNAPTHREAD, THREADENTRY32, Thread32First, Thread32Next,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectBasicAccountingInformation, JobObjectExtendedLimitInformation, QueryInformationJobObject,
    SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NO_WINDOW, CREATE_SUSPENDED, OpenThread, ResumeThread, THREAD_SUSPEND_RESUME,
};

use super::Outcome;
use super::patience::{KILL_PATIENCE, wait_until};

pub(super) struct Family {
    id: u32,
    leader: Mutex<Child>,
    job: OwnedHandle,
}

impl Family {
    pub fn start(mut command: Command, _grace: Duration) -> io::Result<Self> {
        let job = job_that_ends_with_its_handle()?;
        // It must be in the job before it can start anything.
        let mut leader = command.creation_flags(CREATE_SUSPENDED | CREATE_NO_WINDOW).spawn()?;
        // SAFETY: both handles are open.
        let assigned =
            check(unsafe { AssignProcessToJobObject(job.as_raw_handle(), leader.as_raw_handle()) });
        if let Err(error) = assigned.and_then(|()| resume(leader.id())) {
            leader.kill().ok();
            return Err(error);
        }
        Ok(Self { id: leader.id(), leader: Mutex::new(leader), job })
    }

    pub fn id(&self) -> u32 {
        self.id
    }

    pub fn wait_for_exit(&self) -> Outcome {
        self.leader.lock().wait().ok().and_then(|status| status.code()).map_or(Outcome::Lost, Outcome::Exited)
    }

    pub fn stop(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.job.as_raw_handle(), 1) };
        wait_until(KILL_PATIENCE, || self.is_gone());
    }

    pub fn end_leftovers(&self, _pipes: &Pipes) {
        self.stop();
    }

    fn is_gone(&self) -> bool {
        let mut counts = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        let (job, size) = (self.job.as_raw_handle(), size_of_val(&counts) as u32);
        let class = JobObjectBasicAccountingInformation;
        // SAFETY: the handle is open, and `counts` is of the class and the size that are named.
        unsafe { QueryInformationJobObject(job, class, (&raw mut counts).cast(), size, null_mut()) };
        counts.ActiveProcesses == 0
    }
}

fn job_that_ends_with_its_handle() -> io::Result<OwnedHandle> {
    // SAFETY: it takes null for both, and gives a new handle.
    let job = unsafe { own(CreateJobObjectW(null(), null())) }?;
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
    // SAFETY: the handle is open, and `limits` is of the class and the size that are named.
    check(unsafe { SetInformationJobObject(job.as_raw_handle(), class, (&raw const limits).cast(), size) })?;
    Ok(job)
}

/// The standard library does not give out the handle of a child's first thread.
fn resume(process: u32) -> io::Result<()> {
    let mut entry = THREADENTRY32 { dwSize: size_of::<THREADENTRY32>() as u32, ..Default::default() };
    // SAFETY: each handle is new and is used while it is open, and `entry` states its size.
    unsafe {
        let threads = own(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0))?;
        check(Thread32First(threads.as_raw_handle(), &raw mut entry))?;
        while entry.th32OwnerProcessID != process {
            check(Thread32Next(threads.as_raw_handle(), &raw mut entry))?;
        }
        let thread = own(OpenThread(THREAD_SUSPEND_RESUME, 0, entry.th32ThreadID))?;
        check((ResumeThread(thread.as_raw_handle()) != u32::MAX).into())
    }
}

/// `handle` must be nobody else's, or be the failure of the last call.
unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    check((!handle.is_null() && handle != INVALID_HANDLE_VALUE).into())?;
    // SAFETY: it is open, and the caller gives it up.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

fn check(success: i32) -> io::Result<()> {
    if success == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Plain pipes will do, since all who hold their far ends end with the job.
pub(super) struct Pipes;
pub(super) struct Reader(PipeReader);
pub(super) type Writer = PipeWriter;

impl Pipes {
    pub fn new() -> io::Result<Self> {
        Ok(Self)
    }

    pub fn input(&self) -> io::Result<(PipeReader, Writer)> {
        io::pipe()
    }

    pub fn output(&mut self) -> io::Result<(Reader, PipeWriter)> {
        io::pipe().map(|(reader, writer)| (Reader(reader), writer))
    }
}

impl Reader {
    pub fn read_all(mut self, mut take: impl FnMut(&[u8])) {
        let mut piece = vec![0; 64 * 1024];
        while let Ok(count @ 1..) = self.0.read(&mut piece) {
            take(&piece[..count]);
        }
    }
}

pub(super) fn signal_name(_number: i32) -> Option<&'static str> {
    None
}
