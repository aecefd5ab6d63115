//! The window's worker threads, and the events that they send it.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{JoinHandle, ThreadId};

use winit::event_loop::EventLoopProxy;

use super::notice::Notice;
use super::painter::Painted;
use crate::backend::gpu::compile::Progress;

/// What wakes the event loop, apart from the user.
#[derive(Debug)]
pub(super) enum WorkerEvent {
    /// The runner has put an update in the mailbox.
    Simulated,
    Notice(Notice),
    /// The painter is free again.
    Painted(Painted),
    Compiling(Progress),
    /// A worker has finished or failed. Stopping it tells which.
    Ended(ThreadId),
}

/// A worker's channel to the event loop. Dropping it reports the worker's end, even in a panic.
pub(super) struct Reporter(EventLoopProxy<WorkerEvent>);

impl Reporter {
    pub fn send(&self, event: WorkerEvent) {
        // Sending fails only once the event loop has ended, when there is no one to tell.
        let _ = self.0.send_event(event);
    }
}

impl Drop for Reporter {
    fn drop(&mut self) {
        self.send(WorkerEvent::Ended(std::thread::current().id()));
    }
}

/// A thread that handles messages until its channel closes, and then returns an answer.
pub(super) struct Worker<Message, Answer> {
    messages: Sender<Message>,
    thread: JoinHandle<Answer>,
}

impl<Message: Send + 'static, Answer: Send + 'static> Worker<Message, Answer> {
    pub fn spawn(
        proxy: &EventLoopProxy<WorkerEvent>,
        work: impl FnOnce(&Receiver<Message>, &Reporter) -> Answer + Send + 'static,
    ) -> Self {
        let ((messages, inbox), reporter) = (channel(), Reporter(proxy.clone()));
        Self { messages, thread: std::thread::spawn(move || work(&inbox, &reporter)) }
    }

    pub fn send(&self, message: Message) {
        // Sending fails only once the worker has ended, which `WorkerEvent::Ended` reports.
        let _ = self.messages.send(message);
    }

    pub fn is(&self, thread: ThreadId) -> bool {
        self.thread.thread().id() == thread
    }

    /// Closes the channel, and joins the thread.
    pub fn stop(self) -> Answer {
        drop(self.messages);
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
