package main

// diago negotiates a description with one audio stream and nothing unusual in it. This file makes the other
// party's into one, and puts back into ours what they must find there.

import (
	"bytes"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/netip"
	"slices"
	"strings"

	"github.com/emiago/sipgo/sip"
)

const (
	sdpType = "application/sdp"

	errNoCodec      = problem("no_codec")
	errNotEncrypted = problem("not_encrypted")
	errEncrypted    = problem("encrypted")
)

// sdpOf is the message's description, or nil.
func sdpOf(message sip.Message) []byte {
	kind, parameters, _ := mime.ParseMediaType(value(message, "Content-Type"))
	if kind == sdpType && len(bytes.TrimSpace(message.Body())) > 0 {
		return message.Body()
	}
	if strings.HasPrefix(kind, "multipart/") {
		parts := multipart.NewReader(bytes.NewReader(message.Body()), parameters["boundary"])
		for part, err := parts.NextPart(); err == nil; part, err = parts.NextPart() {
			if strings.HasPrefix(strings.ToLower(part.Header.Get("Content-Type")), sdpType) {
				body, _ := io.ReadAll(part)
				return body
			}
		}
	}
	return nil
}

type description struct {
	rtp, rtcp netip.AddrPort
	held      bool
	// As diago takes it.
	simplified []byte
	layout
}

// layout is what every later description in the call must repeat.
type layout struct {
	profile string
	// The streams that we decline, such as video, on either side of ours.
	before, after []string
}

type section struct{ media, lines []string }

func (s section) has(prefix string) bool {
	return slices.ContainsFunc(s.lines, func(line string) bool { return strings.HasPrefix(line, prefix) })
}

func (s section) isAudio() bool {
	return s.media[0] == "audio" && s.media[1] != "0" && (s.media[2] == "RTP/AVP" || s.media[2] == "RTP/SAVP")
}

func readDescription(text []byte, encrypted bool) (*description, error) {
	sections := []section{{}}
	for line := range strings.Lines(string(text)) {
		line = strings.Join(strings.Fields(line), " ")
		if media, begins := strings.CutPrefix(line, "m="); begins {
			if sections = append(sections, section{media: strings.Fields(media)}); strings.Count(media, " ") < 3 {
				return nil, errNoCodec
			}
		} else {
			sections[len(sections)-1].lines = append(sections[len(sections)-1].lines, line)
		}
	}
	session, streams := sections[0], sections[1:]
	chosen := slices.IndexFunc(streams, func(s section) bool {
		return s.isAudio() && (encrypted && s.has("a=crypto:") || !encrypted && s.media[2] == "RTP/AVP")
	})
	switch {
	case chosen >= 0:
	case !slices.ContainsFunc(streams, section.isAudio):
		return nil, errNoCodec
	case encrypted:
		return nil, errNotEncrypted
	default:
		return nil, errEncrypted
	}
	audio := streams[chosen]
	d := &description{layout: layout{audio.media[2], declined(streams[:chosen]), declined(streams[chosen+1:])}}

	var address netip.Addr
	var attributes []string
	port := atoi(strings.Split(audio.media[1], "/")[0])
	rtcpPort, direction := port+1, "a=sendrecv"
	for _, line := range slices.Concat(session.lines, audio.lines) {
		fields := strings.Fields(line)
		switch name, _, _ := strings.Cut(line, ":"); {
		case strings.HasPrefix(line, "c=") && len(fields) == 3:
			address, _ = netip.ParseAddr(fields[2])
		case line == "a=sendrecv" || line == "a=sendonly" || line == "a=recvonly" || line == "a=inactive":
			direction = line
		case name == "a=rtcp":
			rtcpPort = atoi(strings.TrimPrefix(fields[0], "a=rtcp:"))
		case name == "a=rtpmap":
			attributes = append(attributes, line)
		case name == "a=crypto" && encrypted && len(fields) == 3:
			// A key's lifetime is longer than any call. One with an index (MKI) is of no use to diago.
			if key, rest, _ := strings.Cut(line, "|"); !strings.Contains(rest, ":") {
				attributes = append(attributes, key)
			}
		}
	}
	if !address.IsValid() || port > 65535 {
		return nil, errNoCodec
	}
	d.rtp, d.rtcp = netip.AddrPortFrom(address.Unmap(), uint16(port)), netip.AddrPortFrom(address.Unmap(), uint16(rtcpPort))
	d.held = direction == "a=sendonly" || direction == "a=inactive" || address.IsUnspecified()
	profile := "RTP/AVP"
	if encrypted {
		profile = "RTP/SAVP"
	}
	// The address is never used: mediaPort decides where packets go. diago refuses a new one without a new key.
	d.simplified = joined([]string{
		"v=0", "o=- 1 1 IN IP4 192.0.2.1", "c=IN IP4 192.0.2.1",
		fmt.Sprintf("m=audio 9 %s %s", profile, strings.Join(audio.media[3:], " ")), direction,
	}, attributes)
	return d, nil
}

func declined(streams []section) (lines []string) {
	for _, s := range streams {
		lines = append(lines, fmt.Sprintf("m=%s 0 %s %s", s.media[0], s.media[2], s.media[3]))
	}
	return lines
}

func joined(groups ...[]string) []byte {
	return []byte(strings.Join(slices.Concat(groups...), "\r\n") + "\r\n")
}

// origin numbers our descriptions. diago takes the other party's id, and counts up though nothing has changed.
type origin struct {
	id, version uint32
	last        []byte
}

func (o *origin) write(fromDiago []byte, address netip.Addr, l layout) []byte {
	lines := strings.Split(strings.TrimSpace(string(fromDiago)), "\r\n")
	audio := lines[slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "m=") }):]
	// Packets of any length are taken.
	audio = slices.DeleteFunc(audio, func(line string) bool { return strings.HasPrefix(line, "a=maxptime") })
	if l.profile != "" {
		audio[0] = strings.Replace(audio[0], "RTP/SAVP", l.profile, 1)
	}
	streams := joined(l.before, audio, l.after)
	if !bytes.Equal(streams, o.last) {
		o.version, o.last = o.version+1, streams
	}
	place := "IN IP6 " + address.String()
	if address.Is4() {
		place = "IN IP4 " + address.String()
	}
	return append(joined([]string{"v=0", fmt.Sprintf("o=- %d %d %s", o.id, o.version, place), "s=-", "c=" + place, "t=0 0"}), streams...)
}
