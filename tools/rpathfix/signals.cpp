#include "signals.h"

#include <pthread.h>

#include <atomic>
#include <initializer_list>

#include "rpathfix/error.h"

namespace rpathfix::cli {
namespace {

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): a handler can reach nothing else
std::atomic<int> first_signal = 0;
std::atomic<bool> has_second_sigint = false;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

void note_signal(int signal) {
  int none = 0;
  if (!first_signal.compare_exchange_strong(none, signal) && signal == SIGINT) has_second_sigint = true;
}

}  // namespace

void ignore_write_signals() {
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);
}

Uninterrupted::Uninterrupted() {
  sigset_t held;
  sigemptyset(&held);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&held, signal);
  pthread_sigmask(SIG_BLOCK, &held, &before_);
}

Uninterrupted::~Uninterrupted() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

Interruptible::Interruptible() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    struct sigaction action{};
    // One that is ignored, as under nohup, stays so.
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler == SIG_IGN) continue;
    action.sa_handler = note_signal;
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, nullptr);
    caught_.push_back(signal);
  }
}

Interruptible::~Interruptible() {
  for (const int signal : caught_) std::signal(signal, SIG_DFL);
  if (is_interrupted()) std::raise(first_signal);
}

bool Interruptible::is_interrupted() { return first_signal != 0; }

bool Interruptible::is_insisted_on() { return has_second_sigint; }

void stop_if_interrupted() {
  if (Interruptible::is_interrupted()) throw Error("cancelled", "it was interrupted");
}

}  // namespace rpathfix::cli
