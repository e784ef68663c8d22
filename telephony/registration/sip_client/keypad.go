package main

// Keys that we press, and those that come in SIP INFO. The parent reads the ones that come in RTP.

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/emiago/diago/media"
	"github.com/emiago/sipgo/sip"
)

const betweenKeys = 80 * time.Millisecond

var signalled = regexp.MustCompile(`(?im)^\s*(?:signal\s*=\s*)?(1[0-5]|[0-9*#A-D])\s*$`)

func (c *call) readKey(info *sip.Request) int {
	kind := words(info, "Content-Type")
	if len(info.Body()) > 0 && !slices.Contains(kind, "application/dtmf-relay") && !slices.Contains(kind, "application/dtmf") {
		return sip.StatusUnsupportedMediaType
	}
	if found := signalled.FindSubmatch(info.Body()); found != nil {
		key := strings.ToUpper(string(found[1]))
		if len(key) == 2 {
			key = string(media.DTMFToRune(uint8(atoi(key))))
		}
		c.tell("key", event{"key": key})
	}
	return sip.StatusOK
}

func (c *call) press(key string) {
	select {
	case c.keys <- key:
	default:
	}
}

func (c *call) sendKeys() {
	for {
		select {
		case <-c.live.Done():
			return
		case key := <-c.keys:
			if !c.stream.press(rune(key[0])) {
				c.request(c.live, sip.INFO, []byte("Signal="+key+"\r\nDuration=100\r\n"), sip.NewHeader("Content-Type", "application/dtmf-relay"))
			}
			c.tell("pressed", event{})
			time.Sleep(betweenKeys)
		}
	}
}
