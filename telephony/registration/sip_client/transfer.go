package main

// Blind transfer (RFC 3515).

import (
	"slices"
	"strings"

	"github.com/emiago/sipgo/sip"
)

func (c *call) transfer(target string) {
	uri, err := c.line.address(target)
	if err != nil || !c.answered.Load() {
		c.tell("transfer", event{"done": false})
		return
	}
	by := c.line.identity()
	c.referred.Store(true)
	response, err := c.request(c.live, sip.REFER, nil,
		sip.NewHeader("Refer-To", "<"+uri.String()+">"), sip.NewHeader("Referred-By", "<"+by.String()+">"))
	if c.live.Err() == nil && (err != nil || !response.IsSuccess()) {
		c.referred.Store(false)
		c.tell("transfer", event{"done": false})
	}
}

func (c *call) readTransferResult(notify *sip.Request) {
	if !c.referred.Load() || !slices.Contains(words(notify, "Event"), "refer") {
		return
	}
	code := 0
	if statusLine := strings.Fields(string(notify.Body())); len(statusLine) > 1 {
		code = atoi(statusLine[1])
	}
	if code/100 == 2 {
		c.tell("transfer", event{"done": true})
		c.end("")
	} else if code >= 300 {
		c.referred.Store(false)
		c.tell("transfer", event{"done": false})
	}
}
