package main

// Answering a server that asks for the password.

import (
	"strings"

	"github.com/emiago/sipgo/sip"
	"github.com/icholy/digest"
)

var challengeHeaders = map[int][2]string{
	sip.StatusUnauthorized:      {"WWW-Authenticate", "Authorization"},
	sip.StatusProxyAuthRequired: {"Proxy-Authenticate", "Proxy-Authorization"},
}

// challenges counts, by status code, how often one request was asked for the password.
type challenges map[int]int

// next is the challenge to answer, or nil. A password is offered once, since failures lock an account, and a
// second time only if the server says that its own nonce was at fault.
func (seen challenges) next(response *sip.Response) *digest.Challenge {
	names, challenged := challengeHeaders[response.StatusCode]
	if !challenged {
		return nil
	}
	seen[response.StatusCode]++
	for _, header := range response.GetHeaders(names[0]) {
		challenge, err := digest.ParseChallenge(header.Value())
		if err != nil {
			continue
		}
		challenge.Algorithm = strings.ToUpper(challenge.Algorithm)
		if times := seen[response.StatusCode]; digest.CanDigest(challenge) && (times == 1 || times == 2 && challenge.Stale) {
			return challenge
		}
	}
	return nil
}

// authenticated sends what `build` makes, and again with the password if it is asked for.
func (l *line) authenticated(build func() *sip.Request, send func(*sip.Request) (*sip.Response, error)) (*sip.Response, error) {
	seen, answering := challenges{}, map[int]*digest.Challenge{}
	uses := map[*digest.Challenge]int{}
	for {
		request := build()
		for code, challenge := range answering {
			uses[challenge]++
			credentials, err := digest.Digest(challenge, digest.Options{
				Method: request.Method.String(), URI: request.Recipient.String(),
				Username: l.AuthUser, Password: l.Password, Count: uses[challenge],
			})
			if err != nil {
				return nil, err
			}
			request.AppendHeader(sip.NewHeader(challengeHeaders[code][1], credentials.String()))
		}
		response, err := send(request)
		if err != nil {
			return nil, err
		}
		if response == nil {
			return nil, errNoFlow
		}
		challenge := seen.next(response)
		if challenge == nil {
			return response, nil
		}
		answering[response.StatusCode] = challenge
		if request.Method == sip.REGISTER {
			l.mu.Lock()
			l.realm = challenge.Realm
			l.mu.Unlock()
		}
	}
}
