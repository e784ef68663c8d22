package main

// All SIP passes over one connected socket, whatever a message's Via, Route or Contact says. So nothing
// listens, nobody but the registrar is heard or written to, and a router sees a single outgoing connection.

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/emiago/sipgo"
	"github.com/emiago/sipgo/sip"
)

const product = "voice-agent"

var errNoFlow = errors.New("not connected to the registrar")

// flow is a connection to the registrar, in the word of RFC 5626.
type flow struct {
	net.Conn
	local, remote netip.AddrPort
	// Closed once sipgo reads from it, and so will also write to it.
	adopted chan struct{}
	adopt   sync.Once
	alive   context.Context
	fail    context.CancelFunc
}

func (f *flow) Read(buffer []byte) (int, error) {
	f.adopt.Do(func() { close(f.adopted) })
	n, err := f.Conn.Read(buffer)
	if err != nil {
		f.Close()
	}
	return n, err
}

func (f *flow) Write(data []byte) (int, error) {
	f.SetWriteDeadline(time.Now().Add(sip.T4))
	n, err := f.Conn.Write(data)
	if err != nil {
		f.Close()
	}
	return n, err
}

func (f *flow) Close() error {
	f.fail()
	return f.Conn.Close()
}

func (f *flow) ReadFrom(buffer []byte) (int, net.Addr, error) {
	n, err := f.Read(buffer)
	if err != nil {
		// If sipgo forgot this socket with a request in hand, it would open another to answer on.
		time.Sleep(sip.T4)
	}
	return n, f.RemoteAddr(), err
}

func (f *flow) WriteTo(data []byte, _ net.Addr) (int, error) { return f.Write(data) }

// handOver is a listener that gives sipgo one connection.
type handOver struct {
	*flow
	given bool
}

func (h *handOver) Addr() net.Addr { return h.LocalAddr() }

func (h *handOver) Accept() (net.Conn, error) {
	if h.given {
		return nil, net.ErrClosed
	}
	h.given = true
	return h.flow, nil
}

type network struct {
	transport string
	agent     *sipgo.UserAgent
	current   atomic.Pointer[flow]
}

func newNetwork(transport string, receive sipgo.RequestHandler) (*network, *sipgo.Client) {
	never := func(net.Addr) net.Dialer {
		return net.Dialer{Control: func(string, string, syscall.RawConn) error { return errNoFlow }}
	}
	// These fail only for an option that does, and none here can.
	agent, _ := sipgo.NewUA(sipgo.WithUserAgentTransportLayerOptions(sip.WithTransportLayerTransports(sip.TransportsConfig{
		TCP: &sip.TransportTCP{DialerCreate: never},
		TLS: &sip.TransportTLS{TransportTCP: &sip.TransportTCP{DialerCreate: never}},
	})))
	server, _ := sipgo.NewServer(agent)
	client, _ := sipgo.NewClient(agent, sipgo.WithClientNAT())
	server.OnNoRoute(receive)
	n := &network{transport: strings.ToUpper(transport), agent: agent}
	client.TxRequester = n
	return n, client
}

func (n *network) use(conn net.Conn) {
	f := &flow{Conn: conn, local: addressOf(conn.LocalAddr()), remote: addressOf(conn.RemoteAddr()), adopted: make(chan struct{})}
	f.alive, f.fail = context.WithCancel(context.Background())
	switch layer := n.agent.TransportLayer(); n.transport {
	case "UDP":
		go layer.ServeUDP(f)
	case "TCP":
		go layer.ServeTCP(&handOver{flow: f})
	default:
		go layer.ServeTLS(&handOver{flow: f})
	}
	<-f.adopted
	n.current.Store(f)
}

// Request is how sipgo sends every request.
func (n *network) Request(ctx context.Context, request *sip.Request) (sip.ClientTransaction, error) {
	f := n.current.Load()
	if f == nil || f.alive.Err() != nil {
		return nil, errNoFlow
	}
	request.SetTransport(n.transport)
	request.Via().Transport = n.transport
	request.SetDestination(f.remote.String())
	request.Laddr = sip.Addr{Hostname: f.local.Addr().String(), IP: f.local.Addr().AsSlice(), Port: int(f.local.Port())}
	if request.GetHeader("User-Agent") == nil {
		request.AppendHeader(sip.NewHeader("User-Agent", product))
	}
	if request.IsAck() {
		return nil, n.agent.TransportLayer().WriteMsg(request)
	}
	return n.agent.TransactionLayer().Request(ctx, request)
}
