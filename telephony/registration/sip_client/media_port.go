package main

// The sockets of a call's audio: whom they hear, and where they send.

import (
	"errors"
	"net"
	"net/netip"
	"sync"
	"time"
)

// A source is given up for one that is no more likely only after this long without a packet.
const sourceGone = time.Second

type mediaPort struct {
	*net.UDPConn
	registrar netip.Addr
	permits   func(netip.Addr) bool

	mu sync.Mutex
	// What the other party's description names.
	named netip.AddrPort
	// Where packets go: there, until some arrive, and then where those come from (RFC 4961).
	peer netip.AddrPort
	// How likely it is that `peer` is the other party, or 0 if nothing has come from it.
	likelihood int
	heardAt    time.Time
	// The peer before the description changed, whose last packets must not draw the audio back.
	former  netip.AddrPort
	movedAt time.Time
}

// openPorts gives an even port for RTP and the next for RTCP, on the address that leads to the registrar.
func openPorts(f *flow, permits func(netip.Addr) bool) (rtp, rtcp *mediaPort, err error) {
	listen := func(port uint16) (*mediaPort, error) {
		conn, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.AddrPortFrom(f.local.Addr(), port)))
		return &mediaPort{UDPConn: conn, registrar: f.remote.Addr(), permits: permits}, err
	}
	for range 50 {
		one, err := listen(0)
		if err != nil {
			return nil, nil, err
		}
		port := addressOf(one.LocalAddr()).Port()
		if other, err := listen(port ^ 1); err != nil {
			one.Close()
		} else if port%2 == 0 {
			return one, other, nil
		} else {
			return other, one, nil
		}
	}
	return nil, nil, errors.New("no pair of ports is free")
}

func (p *mediaPort) mayUse(address netip.Addr) bool {
	return (address.IsGlobalUnicast() || address == p.registrar || address.IsLoopback() && p.registrar.IsLoopback()) && p.permits(address)
}

func (p *mediaPort) aim(named netip.AddrPort) {
	usable := p.mayUse(named.Addr())
	p.mu.Lock()
	defer p.mu.Unlock()
	if named == p.named {
		return
	}
	p.former, p.movedAt = p.peer, time.Now()
	p.named, p.peer, p.likelihood = named, netip.AddrPort{}, 0
	if usable {
		p.peer = named
	}
}

// rate is 0 for a stranger, who must neither be heard nor draw the audio to themselves.
func (p *mediaPort) rate(source netip.AddrPort) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case source == p.named:
		return 3
	case source == p.former && time.Since(p.movedAt) < sourceGone:
		return 0
	case source.Addr() == p.named.Addr() || source.Addr() == p.registrar:
		return 2
	case p.named.Addr().IsPrivate() && !source.Addr().IsPrivate() && !p.registrar.IsPrivate():
		// They are behind a router too, and do not know its address.
		return 1
	}
	return 0
}

func (p *mediaPort) follow(source netip.AddrPort, likelihood int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if source != p.peer && likelihood <= p.likelihood && (likelihood == 1 || time.Since(p.heardAt) < sourceGone) {
		return false
	}
	p.peer, p.likelihood, p.heardAt = source, likelihood, time.Now()
	return true
}

func (p *mediaPort) ReadFrom(buffer []byte) (int, net.Addr, error) {
	for {
		n, source, err := p.ReadFromUDPAddrPort(buffer)
		if err != nil {
			return 0, nil, err
		}
		if n < 8 || buffer[0]>>6 != 2 {
			continue
		}
		if likelihood := p.rate(source); likelihood > 0 && p.mayUse(source.Addr()) && p.follow(source, likelihood) {
			return n, net.UDPAddrFromAddrPort(source), nil
		}
	}
}

// WriteTo never fails, since the network may be back for the next packet.
func (p *mediaPort) WriteTo(data []byte, _ net.Addr) (int, error) {
	p.mu.Lock()
	peer := p.peer
	p.mu.Unlock()
	if peer.IsValid() {
		p.WriteToUDPAddrPort(data, peer)
	}
	return len(data), nil
}

func (p *mediaPort) lastHeard() time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.heardAt
}
