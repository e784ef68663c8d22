// The SIP client of one registered line. sipgo speaks SIP and diago's media package speaks RTP.
//
// It reads its account and then commands from standard input, and writes events to standard output, as lines of
// JSON. When the input ends it hangs up, signs off and exits. It logs nothing.
package main

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/emiago/sipgo"
	"github.com/emiago/sipgo/sip"
)

const farewell = 2 * time.Second

type line struct {
	account
	*parent
	network *network
	client  *sipgo.Client

	mu      sync.Mutex
	calls   map[string]*call // by the id that the parent knows
	dialogs map[string]*call // by Call-ID and our tag
	contact sip.Uri
	realm   string // in which the registrar asked for the password
}

func main() {
	// The libraries would log whole messages, with their numbers.
	slog.SetDefault(slog.New(slog.DiscardHandler))
	// There are calls to hang up after the parent has died.
	signal.Ignore(syscall.SIGPIPE)
	// sipgo would refuse to send a long message, which IP can fragment.
	sip.UDPMTUSize = 16384

	input := json.NewDecoder(os.Stdin)
	l := &line{calls: map[string]*call{}, dialogs: map[string]*call{}}
	if input.Decode(&l.account) != nil {
		os.Exit(2)
	}
	l.parent = newParent(os.Stdout, l.PublicOnly)
	l.network, l.client = newNetwork(l.Transport, l.receive)

	running, stop := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	binding := newBinding(l)
	go func() {
		defer close(stopped)
		if l.Prove {
			l.state(binding.prove(running))
		} else {
			binding.keep(running)
		}
	}()
	for {
		var next command
		if input.Decode(&next) != nil {
			break
		}
		l.obey(next)
	}
	stop()
	l.hangUpAll()
	select {
	case <-stopped:
		binding.remove()
	case <-time.After(farewell):
	}
}

// obey never waits, since the audio of every call passes through it.
func (l *line) obey(next command) {
	switch next.Do {
	case "permit":
		l.decided(next.Address, next.Allowed)
		return
	case "dial":
		go l.newCall(next.Call).dial(next.Target)
		return
	}
	l.mu.Lock()
	c := l.calls[next.Call]
	l.mu.Unlock()
	if c == nil {
		return
	}
	switch next.Do {
	case "answer":
		c.accept()
	case "hang_up":
		c.end("")
	case "play":
		if c.answered.Load() {
			c.stream.play(next.Codec, next.Payload)
		}
	case "press":
		c.press(next.Key)
	case "transfer":
		go c.transfer(next.Target)
	}
}

func (l *line) hangUpAll() {
	var ending []*call
	l.mu.Lock()
	for _, c := range l.calls {
		ending = append(ending, c)
	}
	l.mu.Unlock()
	for _, c := range ending {
		c.end("")
	}
	patience, cancel := context.WithTimeout(context.Background(), farewell)
	defer cancel()
	for _, c := range ending {
		select {
		case <-c.gone:
		case <-patience.Done():
		}
	}
}
