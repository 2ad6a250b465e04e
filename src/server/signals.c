#include "server/signals.h"

#include <sys/signalfd.h>
#include <unistd.h>

#include "server/server.h"

sigset_t signals_that_stop(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGNAL_QUIESCE);
    sigaddset(&set, SIGNAL_IMMEDIATE);
    sigaddset(&set, SIGNAL_RECONNECT);
    sigaddset(&set, SIGINT);
    struct sigaction hang_up;
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN) /* nohup */
        sigaddset(&set, SIGHUP);
    return set;
}

int signals_open(void)
{
    /* The calls that would raise these fail instead. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    sigset_t set = signals_that_stop();
    pthread_sigmask(SIG_SETMASK, &set, NULL);
    return signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
}

struct stop_request signals_take(int fd, bool stopping)
{
    struct stop_request request = {0};
    struct signalfd_siginfo received;
    while (read(fd, &received, sizeof received) == sizeof received) {
        request.asked = true;
        request.reconnect |= received.ssi_signo == SIGNAL_RECONNECT;
        request.immediate |=
            received.ssi_signo == SIGNAL_IMMEDIATE || (received.ssi_signo == SIGINT && stopping);
    }
    return request;
}
