package main

// Registering, and staying registered.

import (
	"context"
	"crypto/rand"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/emiago/sipgo/sip"
)

const (
	askedExpiry    = 300
	slowestRefresh = 5 * time.Minute
)

type binding struct {
	*line
	callID   sip.CallIDHeader
	tag      string
	sequence uint32
	expiry   int
	// Where the registrar sees our packets come from.
	seenAt netip.AddrPort
	// The contact that the registrar has, if any.
	bound     *sip.Uri
	refreshAt time.Time
}

func newBinding(l *line) *binding {
	return &binding{line: l, callID: sip.CallIDHeader(rand.Text()), tag: rand.Text(), expiry: askedExpiry}
}

func (b *binding) keep(ctx context.Context) {
	failures, last := 0, ""
	for ctx.Err() == nil {
		failure := b.onFirstServer(ctx, b.register)
		if failure == nil {
			b.state(nil)
			began := time.Now()
			if failure = b.watch(ctx); time.Since(began) > b.Ping.duration() {
				failures = 0
			}
			// A connection that was merely dropped is made again before anyone is told.
			if failure.Kind == "unreachable" && failures == 0 {
				failures, last = 1, failure.Kind
				continue
			}
		}
		if ctx.Err() != nil {
			return
		}
		if failure.Kind != last {
			failures, last = 0, failure.Kind
		}
		b.state(failure)
		select {
		case <-time.After(failure.pause(failures, b.bound != nil)):
		case <-ctx.Done():
		}
		failures++
	}
}

// pause is the time until the next try. It is long where trying could lock the account.
func (t *trouble) pause(failures int, workedBefore bool) time.Duration {
	first, longest := time.Second/2, 15*time.Second
	switch {
	case t.Kind == "password" && !workedBefore:
		first, longest = 2*time.Minute, time.Hour
	case t.Kind == "password":
		// A registrar that has just started may not have read its accounts yet.
		first, longest = time.Minute, time.Hour
	case t.Kind == "refused" && !t.temporary():
		first, longest = 30*time.Second, 10*time.Minute
	case t.Kind != "unreachable":
		first, longest = 2*time.Second, time.Minute
	}
	return max(min(first<<min(failures, 10), longest), min(t.wait, time.Hour))
}

func (t *trouble) temporary() bool { return t.Code/100 == 5 || t.Code == sip.StatusRequestTimeout }

// onFirstServer connects and tries, at one address after another, until one has an answer that counts.
func (b *binding) onFirstServer(ctx context.Context, try func(context.Context) *trouble) *trouble {
	servers, failure := b.locate(ctx)
	for _, server := range servers {
		this := b.connect(ctx, server)
		if this == nil {
			b.seenAt = b.network.current.Load().local
			if this = try(ctx); this == nil || this.Kind != "unreachable" && !this.temporary() {
				return this
			}
		}
		if failure == nil || failure.Kind == "unreachable" {
			failure = this
		}
	}
	return failure
}

// watch returns when the registration is lost.
func (b *binding) watch(ctx context.Context) *trouble {
	f := b.network.current.Load()
	pings := time.NewTicker(b.Ping.duration())
	defer pings.Stop()
	for {
		select {
		case <-ctx.Done():
			return &trouble{Kind: "unreachable"}
		case <-f.alive.Done():
			return &trouble{Kind: "unreachable"}
		case <-pings.C:
			if routeTo(f.remote) != f.local.Addr() {
				return &trouble{Kind: "unreachable"}
			}
			// This keeps the router's mapping open, and shows whether it has changed. Any answer will do.
			before := b.seenAt
			if _, err := b.send(ctx, b.request(sip.OPTIONS)); err == nil && b.seenAt == before {
				continue
			}
		case <-time.After(time.Until(b.refreshAt)):
		}
		if failure := b.register(ctx); failure != nil {
			return failure
		}
	}
}

func (b *binding) register(ctx context.Context) *trouble {
	var unwanted []sip.Uri
	for round := 0; ; round++ {
		var contact sip.Uri
		response, failure := b.exchange(ctx, func(request *sip.Request) {
			for _, old := range unwanted {
				request.AppendHeader(removal(old))
			}
			contact = b.ownContact()
			request.AppendHeader(&sip.ContactHeader{Address: contact})
			request.AppendHeader(sip.NewHeader("Expires", strconv.Itoa(b.expiry)))
		})
		if failure != nil {
			if failure.Code == sip.StatusIntervalToBrief && round < 2 {
				b.expiry = max(number(response, "Min-Expires"), b.expiry)
				continue
			}
			if unwanted != nil && failure.Code != 0 {
				// It has just taken our contact, and only dislikes removing the others.
				return nil
			}
			return failure
		}
		b.bound = &contact
		var granted int
		granted, unwanted = b.readBindings(response, contact)
		// A registrar that restarts forgets us without a word, so its expiry is not waited for, unless it has
		// asked to hear from us less often.
		longest := b.Refresh.duration()
		if b.expiry > askedExpiry {
			longest = slowestRefresh
		}
		b.refreshAt = time.Now().Add(min(time.Duration(granted)*time.Second/2, longest))
		if round >= 2 || unwanted == nil && contactIsAt(contact, b.seenAt) {
			return nil
		}
	}
}

// readBindings gives the seconds that ours will last, and those that this line left behind at other addresses.
func (b *binding) readBindings(response *sip.Response, ours sip.Uri) (granted int, stale []sip.Uri) {
	granted = number(response, "Expires")
	for _, header := range response.GetHeaders("Contact") {
		listed, ok := header.(*sip.ContactHeader)
		if !ok {
			continue
		}
		mark := parameter(listed.Address.UriParams, "line")
		if mark == parameter(ours.UriParams, "line") || listed.Address.HostPort() == ours.HostPort() {
			if left := atoi(parameter(listed.Params, "expires")); left > 0 {
				granted = left
			}
		} else if strings.HasPrefix(mark, b.Instance) {
			stale = append(stale, listed.Address)
		}
	}
	if granted == 0 {
		granted = b.expiry
	}
	return granted, stale
}

func (b *binding) ownContact() sip.Uri {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !contactIsAt(b.contact, b.seenAt) {
		b.contact = sip.Uri{Scheme: "sip", User: b.User, Host: b.seenAt.Addr().String(), Port: int(b.seenAt.Port())}
		if b.Transport != "udp" {
			b.contact.UriParams.Add("transport", b.Transport)
		}
		b.contact.UriParams.Add("line", b.Instance+strings.ToLower(rand.Text()[:6]))
	}
	return *b.contact.Clone()
}

func contactIsAt(contact sip.Uri, address netip.AddrPort) bool {
	return contact.Host == address.Addr().String() && contact.Port == int(address.Port())
}

func removal(contact sip.Uri) sip.Header {
	return &sip.ContactHeader{Address: contact, Params: sip.HeaderParams{{K: "expires", V: "0"}}}
}

// prove asks for the list of bindings, which takes the password and changes none of them.
func (b *binding) prove(ctx context.Context) *trouble {
	return b.onFirstServer(ctx, func(ctx context.Context) *trouble {
		_, failure := b.exchange(ctx, func(*sip.Request) {})
		if failure != nil && failure.Code == sip.StatusBadRequest {
			// It insists on a contact, so it is asked to remove one that it never had.
			_, failure = b.exchange(ctx, func(request *sip.Request) { request.AppendHeader(removal(b.ownContact())) })
		}
		return failure
	})
}

// remove takes away our contact, and not those of the account's other telephones.
func (b *binding) remove() {
	if b.bound == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), farewell)
	defer cancel()
	b.exchange(ctx, func(request *sip.Request) {
		request.AppendHeader(removal(*b.bound))
		request.AppendHeader(sip.NewHeader("Expires", "0"))
	})
}

func (b *binding) exchange(ctx context.Context, complete func(*sip.Request)) (*sip.Response, *trouble) {
	response, err := b.authenticated(func() *sip.Request {
		request := b.request(sip.REGISTER)
		complete(request)
		return request
	}, func(request *sip.Request) (*sip.Response, error) { return b.send(ctx, request) })
	if err != nil {
		return nil, &trouble{Kind: "unreachable"}
	}
	failure := &trouble{Kind: "refused", Code: response.StatusCode, wait: time.Duration(number(response, "Retry-After")) * time.Second}
	switch response.StatusCode {
	case sip.StatusOK:
		return response, nil
	case sip.StatusUnauthorized, sip.StatusProxyAuthRequired, sip.StatusForbidden, sip.StatusNotFound:
		failure.Kind = "password"
	}
	return response, failure
}

func (b *binding) request(method sip.RequestMethod) *sip.Request {
	request := sip.NewRequest(method, sip.Uri{Scheme: "sip", Host: b.Host, Port: b.Port})
	request.AppendHeader(&sip.FromHeader{Address: b.identity(), Params: tagged(b.tag)})
	request.AppendHeader(&sip.ToHeader{Address: b.identity()})
	if method == sip.REGISTER {
		b.sequence++
		request.AppendHeader(&b.callID)
		request.AppendHeader(&sip.CSeqHeader{SeqNo: b.sequence, MethodName: method})
		request.AppendHeader(sip.NewHeader("Allow", allowed))
	}
	return request
}

func (a account) identity() sip.Uri { return sip.Uri{Scheme: "sip", User: a.User, Host: a.Host} }

// send also learns our address from the answer (RFC 3581).
func (b *binding) send(ctx context.Context, request *sip.Request) (*sip.Response, error) {
	ctx, cancel := context.WithTimeout(ctx, b.Reply.duration())
	defer cancel()
	defer context.AfterFunc(b.network.current.Load().alive, cancel)()
	response, err := b.client.Do(ctx, request)
	if err != nil || response == nil {
		return nil, errNoFlow
	}
	address, port := b.seenAt.Addr(), b.seenAt.Port()
	if received, err := netip.ParseAddr(strings.Trim(parameter(response.Via().Params, "received"), "[]")); err == nil {
		address = received.Unmap()
	}
	if rport := atoi(parameter(response.Via().Params, "rport")); rport > 0 {
		port = uint16(rport)
	}
	b.seenAt = netip.AddrPortFrom(address, port)
	return response, nil
}
