package main

// What calls in and calls out have in common.

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/emiago/sipgo"
	"github.com/emiago/sipgo/sip"
)

// dialog is either kind of sipgo's.
type dialog interface {
	Do(context.Context, *sip.Request) (*sip.Response, error)
	WriteRequest(*sip.Request) error
}

type call struct {
	line   *line
	id     string
	key    string
	agent  *sipgo.DialogUA
	dialog dialog
	stream *stream
	// Where the other party takes requests.
	target atomic.Pointer[sip.Uri]

	accepted context.Context
	accept   context.CancelFunc
	// Once this is set, `dialog` and `stream` are too.
	answered atomic.Bool
	live     context.Context
	stop     context.CancelCauseFunc
	// The other party has hung up.
	left  atomic.Bool
	close sync.Once
	gone  chan struct{}

	// Holds a token from an offer until its answer is acknowledged.
	negotiating chan struct{}
	lastOffer   uint32
	acks        chan *sip.Request
	sending     sync.Mutex
	keys        chan string
	timers      chan sessionTimer
	takesUpdate bool
	referred    atomic.Bool
}

// problem is why we ended a call. The parent has the words for it.
type problem string

func (p problem) Error() string { return string(p) }

func (l *line) newCall(id string) *call {
	c := &call{
		line: l, id: id, gone: make(chan struct{}), negotiating: make(chan struct{}, 1),
		acks: make(chan *sip.Request, 8), keys: make(chan string, 256), timers: make(chan sessionTimer, 8),
	}
	c.accepted, c.accept = context.WithCancel(context.Background())
	c.live, c.stop = context.WithCancelCause(context.Background())
	c.negotiating <- struct{}{}
	l.mu.Lock()
	defer l.mu.Unlock()
	c.agent = &sipgo.DialogUA{Client: l.client, ContactHDR: sip.ContactHeader{Address: *l.contact.Clone()}}
	l.calls[id] = c
	return c
}

func (c *call) enter(key string) {
	c.line.mu.Lock()
	defer c.line.mu.Unlock()
	c.key, c.line.dialogs[key] = key, c
}

func (c *call) tell(kind string, e event) {
	e["event"], e["call"] = kind, c.id
	if kind == "packet" {
		c.line.tellUnlessBehind(e)
	} else {
		c.line.tell(e)
	}
}

func (c *call) end(why problem) { c.stop(why) }

// closed tells the parent at once, though the other party may take long to agree.
func (c *call) closed(code int) {
	c.close.Do(func() {
		c.end("")
		// Many a PBX takes the call and hangs up on us, without saying how the transfer went.
		if c.referred.Load() && c.left.Load() {
			c.tell("transfer", event{"done": true})
		}
		e := event{"code": code, "problem": context.Cause(c.live).Error()}
		if c.stream != nil {
			e["heard"], e["listened"] = c.stream.close()
		}
		c.tell("closed", e)
	})
}

func (c *call) forget() {
	c.closed(0)
	c.line.mu.Lock()
	defer c.line.mu.Unlock()
	delete(c.line.calls, c.id)
	delete(c.line.dialogs, c.key)
	close(c.gone)
}

func (c *call) retarget(contact *sip.ContactHeader) {
	if contact != nil {
		c.target.Store(contact.Address.Clone())
	}
}

// talk lasts from the answer until the call has been hung up.
func (c *call) talk() {
	if c.live.Err() == nil {
		c.stream.listen()
		c.answered.Store(true)
		c.tell("answered", event{})
		<-c.negotiating
		go c.keepSession()
		go c.sendKeys()
	}
	checks := time.NewTicker(time.Second / 4)
	defer checks.Stop()
	for c.live.Err() == nil {
		select {
		case <-c.live.Done():
		case <-checks.C:
			if c.stream.quietFor() > c.line.NoAudio.duration() {
				c.end("no_audio")
			}
		}
	}
	c.closed(0)
	if !c.left.Load() {
		c.request(context.Background(), sip.BYE, nil)
	}
}

// request sends one within the call. They go one at a time, since each takes the next sequence number.
func (c *call) request(ctx context.Context, method sip.RequestMethod, body []byte, headers ...sip.Header) (*sip.Response, error) {
	c.sending.Lock()
	defer c.sending.Unlock()
	ctx, cancel := context.WithTimeout(ctx, sip.Timer_F)
	defer cancel()
	response, err := c.line.authenticated(func() *sip.Request {
		request := sip.NewRequest(method, *c.target.Load())
		for _, header := range headers {
			request.AppendHeader(header)
		}
		request.SetBody(body)
		return request
	}, func(request *sip.Request) (*sip.Response, error) { return c.dialog.Do(ctx, request) })
	if err == nil && method == sip.INVITE && response.IsSuccess() {
		c.retarget(response.Contact())
		c.dialog.WriteRequest(sip.NewRequest(sip.ACK, *c.target.Load()))
	}
	return response, err
}
