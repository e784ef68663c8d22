package main

// A call in, until it is answered.

import (
	"crypto/rand"
	"slices"
	"time"

	"github.com/emiago/sipgo/sip"
)

const (
	mostCalls   = 1000
	longestRing = 3 * time.Minute
	// A caller who is refused at once hears no ringing first.
	beforeRinging = 300 * time.Millisecond
)

func (l *line) ring(invite *sip.Request, tx sip.ServerTransaction) {
	l.mu.Lock()
	busy := l.Prove || len(l.calls) >= mostCalls
	l.mu.Unlock()
	if busy {
		reply(invite, tx, sip.StatusBusyHere)
		return
	}
	c := l.newCall(rand.Text())
	defer c.forget()
	session, err := c.agent.ReadInvite(invite, tx)
	if err != nil {
		reply(invite, tx, sip.StatusBadRequest)
		return
	}
	// This one has our tag.
	invite = session.InviteRequest
	if c.stream, err = newStream(c); err != nil {
		reply(invite, tx, sip.StatusInternalServerError)
		return
	}
	description, err := c.stream.respondTo(sdpOf(invite))
	if err != nil {
		if err == errNotEncrypted || err == errEncrypted {
			l.tell(event{"event": "unusable", "problem": err.Error()})
		}
		reply(invite, tx, sip.StatusNotAcceptableHere)
		return
	}
	c.dialog, c.lastOffer = session, invite.CSeq().SeqNo
	c.takesUpdate = slices.Contains(words(invite, "Allow"), "update")
	c.retarget(invite.Contact())
	c.enter(dialogKey(invite, invite.To().Params))
	c.tell("incoming", event{
		"from": invite.From().Address.String(), "asserted": value(invite, "P-Asserted-Identity"),
		"privacy": value(invite, "Privacy"), "remote_party": value(invite, "Remote-Party-ID"),
	})

	ringing, tooLong := time.After(beforeRinging), time.After(longestRing)
	for c.accepted.Err() == nil || c.live.Err() != nil {
		select {
		case <-c.accepted.Done():
		case <-ringing:
			session.Respond(sip.StatusRinging, reasons[sip.StatusRinging], nil)
		case <-tooLong:
			c.end("")
		case <-session.Context().Done():
			return
		case <-c.live.Done():
			reply(invite, tx, sip.StatusBusyHere)
			return
		}
	}
	if session.Context().Err() != nil {
		return
	}
	c.stream.start()
	if !c.confirm(invite, tx, description) {
		return
	}
	c.talk()
}
