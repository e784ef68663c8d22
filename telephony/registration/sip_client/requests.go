package main

// What the registrar sends us, handed to the call that it belongs to.

import (
	"slices"
	"strings"

	"github.com/emiago/sipgo/sip"
)

const allowed = "INVITE, ACK, CANCEL, BYE, OPTIONS, INFO, NOTIFY, UPDATE"

var reasons = map[int]string{
	180: "Ringing", 200: "OK", 400: "Bad Request", 403: "Forbidden", 405: "Method Not Allowed",
	415: "Unsupported Media Type", 420: "Bad Extension", 481: "Call/Transaction Does Not Exist", 486: "Busy Here",
	488: "Not Acceptable Here", 491: "Request Pending", 500: "Server Internal Error",
}

func reply(request *sip.Request, tx sip.ServerTransaction, code int, headers ...sip.Header) {
	response := sip.NewResponseFromRequest(request, code, reasons[code], nil)
	for _, header := range headers {
		response.AppendHeader(header)
	}
	tx.Respond(response)
}

func dialogKey(request *sip.Request, ours sip.HeaderParams) string {
	return request.CallID().Value() + " " + parameter(ours, "tag")
}

func (l *line) receive(request *sip.Request, tx sip.ServerTransaction) {
	if request.From() == nil || request.To() == nil || request.CallID() == nil || request.CSeq() == nil {
		reply(request, tx, sip.StatusBadRequest)
		return
	}
	l.mu.Lock()
	c := l.dialogs[dialogKey(request, request.To().Params)]
	l.mu.Unlock()
	unsupported := slices.DeleteFunc(words(request, "Require"), func(word string) bool { return word == "timer" })
	switch {
	case request.IsAck():
		if c != nil {
			c.acknowledged(request)
		}
	case len(unsupported) > 0:
		reply(request, tx, sip.StatusBadExtension, sip.NewHeader("Unsupported", strings.Join(unsupported, ", ")))
	case c != nil:
		c.receive(request, tx)
	case request.To().Params.Has("tag") || request.IsCancel():
		reply(request, tx, sip.StatusCallTransactionDoesNotExists)
	case request.IsInvite():
		l.ring(request, tx)
	case request.Method == sip.OPTIONS || request.Method == sip.NOTIFY:
		// Both are used as pings, and a PBX sends word of voicemail without being asked.
		reply(request, tx, sip.StatusOK, sip.NewHeader("Allow", allowed), sip.NewHeader("Accept", sdpType))
	default:
		reply(request, tx, sip.StatusMethodNotAllowed, sip.NewHeader("Allow", allowed))
	}
}

func (c *call) receive(request *sip.Request, tx sip.ServerTransaction) {
	switch request.Method {
	case sip.BYE:
		c.left.Store(true)
		reply(request, tx, sip.StatusOK)
		c.end("")
	case sip.INVITE, sip.UPDATE:
		c.renegotiate(request, tx)
	case sip.INFO:
		reply(request, tx, c.readKey(request))
	case sip.NOTIFY:
		reply(request, tx, sip.StatusOK)
		c.readTransferResult(request)
	case sip.OPTIONS:
		reply(request, tx, sip.StatusOK, sip.NewHeader("Allow", allowed))
	case sip.REFER:
		// It would let a caller make this line dial any number, at the owner's cost.
		reply(request, tx, sip.StatusForbidden)
	default:
		reply(request, tx, sip.StatusMethodNotAllowed, sip.NewHeader("Allow", allowed))
	}
}
