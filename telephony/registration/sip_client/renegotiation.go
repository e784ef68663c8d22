package main

// Answering an INVITE or an UPDATE: the first, hold, a new address or codec, or a refresh.

import (
	"time"

	"github.com/emiago/sipgo"
	"github.com/emiago/sipgo/sip"
)

func (c *call) renegotiate(request *sip.Request, tx sip.ServerTransaction) {
	select {
	case c.negotiating <- struct{}{}:
		defer func() { <-c.negotiating }()
	// The ACK of the one before may be just behind it.
	case <-time.After(2 * sip.T1):
		reply(request, tx, sip.StatusRequestPending)
		return
	}
	if c.live.Err() != nil {
		reply(request, tx, sip.StatusCallTransactionDoesNotExists)
		return
	}
	if request.CSeq().SeqNo < c.lastOffer {
		reply(request, tx, sip.StatusInternalServerError)
		return
	}
	c.lastOffer = request.CSeq().SeqNo
	var description []byte
	if offer := sdpOf(request); offer != nil || request.IsInvite() {
		var err error
		if description, err = c.stream.respondTo(offer); err != nil {
			// The call goes on as it was.
			reply(request, tx, sip.StatusNotAcceptableHere)
			return
		}
	}
	c.retarget(request.Contact())
	c.confirm(request, tx, description)
}

// confirm says 200, and to an INVITE again and again until it is acknowledged. False if it could not be said.
func (c *call) confirm(request *sip.Request, tx sip.ServerTransaction, description []byte) bool {
	response := sip.NewResponseFromRequest(request, sip.StatusOK, "OK", description)
	response.AppendHeader(c.agent.ContactHDR.Clone())
	response.AppendHeader(sip.NewHeader("Allow", allowed))
	if description != nil {
		response.AppendHeader(sip.NewHeader("Content-Type", sdpType))
	}
	c.setTimer(agreeTimer(request, response))
	// sipgo's own way to answer waits for ever if the ACK is lost, and it has none for a re-INVITE.
	if session, in := c.dialog.(*sipgo.DialogServerSession); in && !c.answered.Load() {
		session.InviteResponse = response
	}
	if tx.Respond(response) != nil {
		return false
	}
	tooLong := time.After(sip.Timer_H)
	for pause := sip.T1; request.IsInvite() && !c.left.Load(); pause = min(2*pause, sip.T2) {
		var ack *sip.Request
		select {
		case ack = <-c.acks:
		case ack = <-tx.Acks():
		case <-time.After(pause):
			tx.Respond(response)
			if c.live.Err() != nil {
				c.closed(0)
			}
			continue
		case <-tooLong:
			c.end("unreachable")
			return true
		}
		if ack.CSeq().SeqNo != request.CSeq().SeqNo {
			continue
		}
		// If the INVITE had no offer then ours was one, and this has the answer.
		if answer := sdpOf(ack); sdpOf(request) == nil && (answer != nil || !c.stream.agreed()) {
			if err := c.stream.takeAnswer(answer); err != nil {
				c.end(problem(err.Error()))
			}
		}
		break
	}
	return true
}

func (c *call) acknowledged(ack *sip.Request) {
	select {
	case c.acks <- ack:
	default:
	}
}
