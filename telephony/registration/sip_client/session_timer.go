package main

// Session timers (RFC 4028). We never ask for one, and keep one that the other party asks for.

import (
	"fmt"
	"slices"
	"time"

	"github.com/emiago/sipgo/sip"
)

type sessionTimer struct {
	// 0 if there is none.
	seconds   int
	weRefresh bool
}

func (t sessionTimer) header(refresher string) sip.Header {
	return sip.NewHeader("Session-Expires", fmt.Sprintf("%d;refresher=%s", t.seconds, refresher))
}

// agreeTimer adds our side of it to the response.
func agreeTimer(request *sip.Request, response *sip.Response) sessionTimer {
	t := sessionTimer{seconds: number(request, "Session-Expires")}
	if t.seconds == 0 {
		return t
	}
	supported := slices.Contains(append(words(request, "Supported"), words(request, "Require")...), "timer")
	if supported {
		response.AppendHeader(sip.NewHeader("Require", "timer"))
	}
	t.weRefresh = !supported || slices.Contains(words(request, "Session-Expires"), "refresher=uas")
	if t.weRefresh {
		response.AppendHeader(t.header("uas"))
	} else {
		response.AppendHeader(t.header("uac"))
	}
	return t
}

func timerOfResponse(response *sip.Response) sessionTimer {
	return sessionTimer{number(response, "Session-Expires"), !slices.Contains(words(response, "Session-Expires"), "refresher=uas")}
}

func (c *call) setTimer(t sessionTimer) {
	select {
	case c.timers <- t:
	case <-c.live.Done():
	}
}

func (c *call) keepSession() {
	var t sessionTimer
	var due <-chan time.Time
	for {
		select {
		case <-c.live.Done():
			return
		case t = <-c.timers:
		case <-due:
			if !t.weRefresh {
				c.end("expired")
				return
			}
			var done bool
			if t, done = c.refresh(t); !done {
				due = time.After(sip.T2)
				continue
			}
		}
		switch interval := time.Duration(t.seconds) * time.Second; {
		case interval == 0:
			due = nil
		case t.weRefresh:
			due = time.After(interval / 2)
		default:
			due = time.After(interval)
		}
	}
}

// refresh gives the timer from now on, and false if it is to be tried again soon.
func (c *call) refresh(t sessionTimer) (sessionTimer, bool) {
	select {
	case c.negotiating <- struct{}{}:
		defer func() { <-c.negotiating }()
	default:
		return t, false
	}
	method, headers := sip.UPDATE, []sip.Header{t.header("uac"), sip.NewHeader("Supported", "timer")}
	var offer []byte
	if !c.takesUpdate {
		method, offer = sip.INVITE, c.stream.offer()
		headers = append(headers, sip.NewHeader("Content-Type", sdpType))
	}
	response, err := c.request(c.live, method, offer, headers...)
	switch {
	case err != nil || response.StatusCode == sip.StatusRequestPending:
		return t, false
	case response.StatusCode == sip.StatusRequestTimeout || response.StatusCode == sip.StatusCallTransactionDoesNotExists:
		c.end("expired")
	case response.IsSuccess():
		if offer != nil {
			c.stream.takeAnswer(sdpOf(response))
		}
		// One who knows nothing of timers says nothing of it, while a proxy on the way still counts.
		if agreed := timerOfResponse(response); agreed.seconds > 0 {
			return agreed, true
		}
	}
	return t, true
}
