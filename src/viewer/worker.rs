//! The threads that work for the window, and the news that they send it.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{JoinHandle, ThreadId};

use winit::event_loop::EventLoopProxy;

use super::fit::Offer;
use super::painter::Painted;
use crate::backend::gpu::compile::Progress;

/// What wakes the event loop, apart from the user.
#[derive(Debug)]
pub(super) enum WorkerEvent {
    /// The runner has posted a sight.
    Simulated,
    Notice(Notice),
    /// The painter is free again.
    Painted(Painted),
    Compiling(Progress),
    /// A worker has finished or failed. Stopping it tells which.
    Ended(ThreadId),
}

/// Something to tell the user.
#[derive(Clone, Debug)]
pub(super) enum Notice {
    Done(String),
    /// It stays until it is dismissed, or until something else is done.
    Error(String),
    /// The run goes on, in a way that was not asked for. It stays until it is dismissed.
    Warning(String),
    Offer(Offer),
}

/// A worker's line to the event loop. It reports the worker's end, even by a panic.
pub(super) struct Reporter(EventLoopProxy<WorkerEvent>);

impl Reporter {
    pub fn send(&self, event: WorkerEvent) {
        // It fails only once the event loop has ended, when there is no one to tell.
        let _ = self.0.send_event(event);
    }
}

impl Drop for Reporter {
    fn drop(&mut self) {
        self.send(WorkerEvent::Ended(std::thread::current().id()));
    }
}

/// A thread that takes orders until they stop coming, and then gives an answer.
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
        // It fails only once the worker has ended, which is reported as news.
        let _ = self.messages.send(message);
    }

    pub fn is(&self, thread: ThreadId) -> bool {
        self.thread.thread().id() == thread
    }

    /// Waits for the work in hand.
    pub fn stop(self) -> Answer {
        drop(self.messages);
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
