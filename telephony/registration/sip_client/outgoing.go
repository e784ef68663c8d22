package main

// A call out, until it is answered.

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/emiago/sipgo"
	"github.com/emiago/sipgo/sip"
)

var (
	errProvisional = errors.New("not the final response")
	errFinal       = errors.New("the final response")
)

// address reads a `sip:` address, or else what is dialled at the registrar.
func (a account) address(target string) (sip.Uri, error) {
	uri := sip.Uri{Scheme: "sip", User: target, Host: a.Host, Port: a.Port}
	if !strings.Contains(target, ":") {
		return uri, nil
	}
	uri = sip.Uri{}
	err := sip.ParseUri(target, &uri)
	return uri, err
}

func (c *call) dial(target string) {
	defer c.forget()
	session, err := c.invite(target)
	if err != nil {
		c.end("unreachable")
		c.closed(sip.StatusServiceUnavailable)
		return
	}
	response := c.awaitAnswer(session)
	if response == nil {
		c.end("unreachable")
		c.closed(sip.StatusServiceUnavailable)
		return
	}
	if !response.IsSuccess() {
		c.closed(response.StatusCode)
		return
	}
	c.dialog = session
	c.takesUpdate = slices.Contains(words(response, "Allow"), "update")
	c.retarget(&sip.ContactHeader{Address: session.InviteRequest.Recipient})
	c.retarget(response.Contact())
	// Even a call that we no longer want is acknowledged, and then hung up.
	session.Ack(context.Background())
	// Some leave out the description that they have sent with early media.
	if answer := sdpOf(response); c.live.Err() == nil && (answer != nil || !c.stream.agreed()) {
		if err := c.stream.takeAnswer(answer); err != nil {
			c.end(problem(err.Error()))
			c.closed(sip.StatusNotAcceptableHere)
		}
	}
	c.stream.start()
	c.timers <- timerOfResponse(response)
	c.talk()
}

func (c *call) invite(target string) (*sipgo.DialogClientSession, error) {
	uri, err := c.line.address(target)
	if err != nil {
		return nil, err
	}
	if c.stream, err = newStream(c); err != nil {
		return nil, err
	}
	callID := sip.CallIDHeader(rand.Text())
	invite := sip.NewRequest(sip.INVITE, uri)
	invite.AppendHeader(&sip.FromHeader{Address: c.line.identity(), Params: tagged(rand.Text())})
	invite.AppendHeader(&callID)
	invite.AppendHeader(sip.NewHeader("Allow", allowed))
	invite.AppendHeader(sip.NewHeader("Supported", "timer"))
	invite.AppendHeader(sip.NewHeader("Content-Type", sdpType))
	invite.SetBody(c.stream.offer())
	c.enter(dialogKey(invite, invite.From().Params))
	return c.agent.WriteInvite(c.live, invite)
}

// awaitAnswer gives the final response, or nil if none came. It does its own cancelling, since sipgo's loses an
// answer that crosses the CANCEL, and so leaves the other party on a dead line.
func (c *call) awaitAnswer(session *sipgo.DialogClientSession) *sip.Response {
	waiting, giveUp := context.WithCancelCause(context.Background())
	defer giveUp(sipgo.WaitAnswerForceCancelErr)
	// Only an INVITE that has had a provisional response may be cancelled.
	var cancellable atomic.Pointer[sip.Request]
	cancelIfUnwanted := func() {
		if c.live.Err() != nil {
			if request := cancellable.Swap(nil); request != nil {
				go c.line.client.Do(context.Background(), request)
			}
		}
	}
	defer context.AfterFunc(c.live, func() {
		c.closed(sip.StatusRequestTerminated)
		cancelIfUnwanted()
		time.AfterFunc(sip.Timer_B, func() { giveUp(sipgo.WaitAnswerForceCancelErr) })
	})()

	seen := challenges{}
	options := sipgo.AnswerOptions{Username: c.line.AuthUser, Password: c.line.Password}
	options.OnResponse = func(response *sip.Response) error {
		if response.IsProvisional() {
			cancellable.Store(cancelOf(session.InviteRequest))
			cancelIfUnwanted()
			c.progress(response)
			// sipgo would give up at the tenth, so it is made to count afresh.
			return errProvisional
		}
		cancellable.Store(nil)
		if response.IsSuccess() {
			return nil
		}
		if challenge := seen.next(response); challenge != nil && c.live.Err() == nil && c.line.trusts(session.InviteRequest.Recipient, challenge.Realm) {
			return nil
		}
		return errFinal
	}
	for {
		switch session.WaitAnswer(waiting, options) {
		case errProvisional:
		case nil, errFinal:
			return session.InviteResponse
		default:
			return nil
		}
	}
}

// trusts keeps a digest of the password from another domain that is dialled.
func (l *line) trusts(dialled sip.Uri, realm string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.EqualFold(dialled.Host, l.Host) || realm == l.realm
}

func (c *call) progress(response *sip.Response) {
	if response.StatusCode == sip.StatusTrying || c.live.Err() != nil {
		return
	}
	c.tell("ringing", event{})
	// Early media opens the way through the router, so that the first word after the answer is not lost.
	if answer := sdpOf(response); answer != nil && c.stream.takeAnswer(answer) == nil {
		c.stream.start()
	}
}

func cancelOf(invite *sip.Request) *sip.Request {
	request := sip.NewRequest(sip.CANCEL, invite.Recipient)
	for _, name := range []string{"Via", "From", "To", "Call-ID", "Route"} {
		sip.CopyHeaders(name, invite, request)
	}
	request.AppendHeader(&sip.CSeqHeader{SeqNo: invite.CSeq().SeqNo, MethodName: sip.CANCEL})
	return request
}
