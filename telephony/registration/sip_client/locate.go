package main

// Finding the registrar, and connecting to it.

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/netip"
	"slices"

	"github.com/emiago/sipgo/sip"
)

const mostServers = 6

// nextHop is the name that everything is sent to.
func (a account) nextHop() (string, int) {
	if a.ProxyHost != "" {
		return a.ProxyHost, a.ProxyPort
	}
	return a.Host, a.Port
}

// locate gives the addresses to try, in order (RFC 3263).
func (l *line) locate(ctx context.Context) ([]netip.AddrPort, *trouble) {
	host, port := l.nextHop()
	servers := []*net.SRV{{Target: host, Port: uint16(port)}}
	if port == 0 {
		servers[0].Port = uint16(sip.DefaultPort(l.Transport))
		if listed := l.services(ctx, host); len(listed) > 0 {
			servers = listed[:min(len(listed), mostServers)]
		}
	}
	var found []netip.AddrPort
	failure := &trouble{Kind: "unknown_host"}
	for _, server := range servers {
		addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", server.Target)
		if dns := new(net.DNSError); errors.As(err, &dns) && !dns.IsNotFound {
			failure = &trouble{Kind: "unreachable", Detail: "dns"}
		}
		// IPv4 first: many who have an IPv6 address for their name carry no calls on it.
		slices.SortStableFunc(addresses, func(a, b netip.Addr) int { return a.Unmap().BitLen() - b.Unmap().BitLen() })
		for _, address := range addresses {
			if l.permits(address.Unmap()) {
				found = append(found, netip.AddrPortFrom(address.Unmap(), server.Port))
			} else {
				failure = &trouble{Kind: "private_address"}
			}
		}
	}
	if len(found) == 0 {
		return nil, failure
	}
	return found[:min(len(found), mostServers)], nil
}

func (l *line) services(ctx context.Context, host string) []*net.SRV {
	if _, err := netip.ParseAddr(host); err == nil {
		return nil
	}
	service, protocol := "sip", l.Transport
	if l.Transport == "tls" {
		service, protocol = "sips", "tcp"
	}
	ctx, cancel := context.WithTimeout(ctx, l.Reply.duration())
	defer cancel()
	_, listed, _ := net.DefaultResolver.LookupSRV(ctx, service, protocol, host)
	return listed
}

// routeTo is this machine's address on the way to the server. Nothing is sent.
func routeTo(server netip.AddrPort) netip.Addr {
	conn, err := net.Dial("udp", server.String())
	if err != nil {
		return netip.Addr{}
	}
	defer conn.Close()
	return addressOf(conn.LocalAddr()).Addr()
}

func addressOf(address net.Addr) netip.AddrPort {
	parsed, _ := netip.ParseAddrPort(address.String())
	return parsed
}

func (l *line) connect(ctx context.Context, server netip.AddrPort) *trouble {
	ctx, cancel := context.WithTimeout(ctx, l.Reply.duration())
	defer cancel()
	previous := l.network.current.Load()
	if previous != nil {
		previous.Close()
	}
	conn, err := l.open(ctx, server, previous)
	if err != nil {
		return &trouble{Kind: "unreachable"}
	}
	if l.Transport == "tls" {
		secured := tls.Client(conn, l.tlsConfig())
		if err := secured.HandshakeContext(ctx); err != nil {
			conn.Close()
			return handshakeTrouble(err)
		}
		conn = secured
	}
	l.network.use(conn)
	return nil
}

func (l *line) open(ctx context.Context, server netip.AddrPort, previous *flow) (net.Conn, error) {
	if l.Transport != "udp" {
		return new(net.Dialer).DialContext(ctx, "tcp", server.String())
	}
	// Calls that are under way know us by the port that we had.
	if previous != nil && previous.local.Addr() == routeTo(server) {
		if conn, err := net.DialUDP("udp", net.UDPAddrFromAddrPort(previous.local), net.UDPAddrFromAddrPort(server)); err == nil {
			return conn, nil
		}
	}
	return net.Dial("udp", server.String())
}

func (a account) tlsConfig() *tls.Config {
	// The name that was given, never one that DNS led to (RFC 5922).
	name, _ := a.nextHop()
	config := &tls.Config{ServerName: name}
	if a.Authority != "" {
		config.RootCAs = x509.NewCertPool()
		config.RootCAs.AppendCertsFromPEM([]byte(a.Authority))
	}
	return config
}

func handshakeTrouble(err error) *trouble {
	var invalid x509.CertificateInvalidError
	switch {
	case errors.As(err, new(x509.HostnameError)):
		return &trouble{Kind: "certificate", Detail: "name"}
	case errors.As(err, &invalid) && invalid.Reason == x509.Expired:
		return &trouble{Kind: "certificate", Detail: "expired"}
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return &trouble{Kind: "certificate"}
	}
	return &trouble{Kind: "unreachable", Detail: "tls"}
}
