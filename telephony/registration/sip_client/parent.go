package main

// What passes between this program and the process that started it.

import (
	"encoding/json"
	"io"
	"net/netip"
	"sync"
	"time"
)

type account struct {
	User       string
	AuthUser   string `json:"auth_user"`
	Password   string
	Host       string
	Port       int
	ProxyHost  string `json:"proxy_host"`
	ProxyPort  int    `json:"proxy_port"`
	Transport  string
	Authority  string
	PublicOnly bool `json:"public_only"`
	// The same after a restart, so that a binding which was left behind is recognised.
	Instance string
	// Only try the password.
	Prove bool

	Ping    seconds
	Refresh seconds
	Reply   seconds
	NoAudio seconds `json:"no_audio"`
}

type seconds float64

func (s seconds) duration() time.Duration { return time.Duration(float64(s) * float64(time.Second)) }

type command struct {
	Do      string
	Call    string
	Target  string
	Key     string
	Codec   string
	Payload []byte
	Address netip.Addr
	Allowed bool
}

type event map[string]any

type verdict struct {
	given   chan struct{}
	allowed bool
}

type parent struct {
	events     chan event
	publicOnly bool
	verdicts   sync.Map
}

func newParent(output io.Writer, publicOnly bool) *parent {
	p := &parent{events: make(chan event, 8192), publicOnly: publicOnly}
	go func() {
		encoder := json.NewEncoder(output)
		for e := range p.events {
			encoder.Encode(e)
		}
	}()
	return p
}

func (p *parent) tell(e event) { p.events <- e }

// tellUnlessBehind is for audio, which must leave room for the events that cannot be lost.
func (p *parent) tellUnlessBehind(e event) {
	if len(p.events) < cap(p.events)/2 {
		p.tell(e)
	}
}

func (p *parent) state(t *trouble) { p.tell(event{"event": "state", "trouble": t}) }

// permits says whether anything may be sent to the address. The parent knows which ones are public.
func (p *parent) permits(address netip.Addr) bool {
	if !p.publicOnly {
		return true
	}
	stored, asked := p.verdicts.LoadOrStore(address, &verdict{given: make(chan struct{})})
	if !asked {
		p.tell(event{"event": "address", "address": address})
	}
	v := stored.(*verdict)
	<-v.given
	return v.allowed
}

func (p *parent) decided(address netip.Addr, allowed bool) {
	if stored, asked := p.verdicts.Load(address); asked {
		v := stored.(*verdict)
		v.allowed = allowed
		close(v.given)
	}
}

// trouble is why the line is not registered. The parent has the words for it.
type trouble struct {
	Kind   string `json:"kind"`
	Detail string `json:"detail,omitempty"`
	Code   int    `json:"code,omitempty"`
	// As long as the registrar asked to be left alone.
	wait time.Duration
}
