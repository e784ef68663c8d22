package main

// A call's audio: agreeing on it, and passing its packets on. The parent decodes and encodes.

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/emiago/diago/media"
	"github.com/pion/rtp"
)

const (
	packetTime  = 20 * time.Millisecond
	packetTicks = 160
	// Silence is sent when the parent has played nothing for this long. It keeps the router open for theirs.
	pauseInAudio = 200 * time.Millisecond
	keypadCodec  = "telephone-event"
)

var silence = map[string]byte{"G722": 0xFA, "PCMA": 0xD5, "PCMU": 0xFF}

func ownCodecs() []media.Codec {
	codecs := []media.Codec{media.CodecAudioG722, media.CodecAudioAlaw, media.CodecAudioUlaw}
	for i := range codecs {
		// As everyone else writes them.
		codecs[i].Name = strings.ToUpper(codecs[i].Name)
	}
	return append(codecs, media.CodecTelephoneEvent8000)
}

type stream struct {
	call      *call
	rtp, rtcp *mediaPort
	address   netip.Addr
	begin     sync.Once
	heard     atomic.Bool

	// These belong to whoever negotiates. `session` is the last that was agreed or offered.
	session *media.MediaSession
	origin  origin
	layout  layout

	mu       sync.Mutex
	current  *media.RTPSession
	writer   *media.RTPPacketWriter
	codec    media.Codec
	held     bool
	pressing bool
	closed   bool
	playedAt time.Time
	sentAt   time.Time
	// Since when audio has been due, and for how long it was before a hold.
	dueSince  time.Time
	dueBefore time.Duration
}

func newStream(c *call) (*stream, error) {
	f := c.line.network.current.Load()
	address, err := netip.ParseAddr(c.agent.ContactHDR.Address.Host)
	if f == nil || err != nil {
		return nil, errNoFlow
	}
	s := &stream{call: c, address: address, origin: origin{id: rand.Uint32() >> 1}}
	if s.rtp, s.rtcp, err = openPorts(f, c.line.permits); err != nil {
		return nil, err
	}
	s.session = &media.MediaSession{Codecs: ownCodecs()}
	s.session.InitWithListeners(s.rtp, s.rtcp, &net.UDPAddr{})
	s.session.Laddr = *s.rtp.LocalAddr().(*net.UDPAddr)
	if c.line.Transport == "tls" {
		s.session.SecureRTP, s.session.SRTPAlg = 1, media.SRTPProfileAes128CmHmacSha1_80
	}
	return s, nil
}

func (s *stream) offer() []byte {
	next := s.session.Fork()
	// A payload type keeps its meaning for the whole call.
	if keypad, agreed := s.keypad(); agreed {
		next.Codecs[len(next.Codecs)-1].PayloadType = keypad.PayloadTypeRecv()
	}
	s.session = next
	return s.origin.write(next.LocalSDP(false), s.address, s.layout)
}

// respondTo answers an offer, or makes one if there is none.
func (s *stream) respondTo(offer []byte) ([]byte, error) {
	if offer == nil {
		return s.offer(), nil
	}
	next, theirs, err := s.negotiate(offer, false)
	if err != nil {
		return nil, err
	}
	s.layout = theirs.layout
	answer := s.origin.write(next.LocalSDP(true), s.address, s.layout)
	s.adopt(next, theirs)
	return answer, nil
}

func (s *stream) takeAnswer(answer []byte) error {
	next, theirs, err := s.negotiate(answer, true)
	if err == nil {
		s.adopt(next, theirs)
	}
	return err
}

func (s *stream) negotiate(text []byte, isAnswer bool) (*media.MediaSession, *description, error) {
	next := s.session.Fork()
	theirs, err := readDescription(text, next.SecureRTP != 0)
	if err != nil {
		return nil, nil, err
	}
	err = next.RemoteSDP(theirs.simplified, isAnswer)
	if _, found := media.CodecAudioFromList(next.CommonCodecs()); !found {
		return nil, nil, errNoCodec
	}
	// With a codec in common, only the keys are left to be at fault.
	if err != nil {
		return nil, nil, errNotEncrypted
	}
	return next, theirs, nil
}

func (s *stream) adopt(next *media.MediaSession, theirs *description) {
	s.session = next
	s.rtp.aim(theirs.rtp)
	s.rtcp.aim(theirs.rtcp)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return
	}
	s.codec = media.CodecAudioFromSession(next)
	if s.current == nil {
		s.current = media.NewRTPSession(next)
		s.writer = media.NewRTPPacketWriterSession(s.current)
		s.writer.DelayTimestamp(rand.Uint32() >> 1)
	} else {
		s.current.MonitorClose()
		s.current = s.current.Fork(next)
		s.writer.UpdateRTPSession(s.current)
	}
	s.writer.ClockDisable()
	s.current.MonitorBackground()
	// The reader is waiting in the session before.
	s.rtp.SetReadDeadline(time.Now())
	if !s.dueSince.IsZero() {
		s.dueBefore, s.dueSince = s.due(), time.Now()
	}
	s.held = theirs.held
	if !s.dueSince.IsZero() {
		s.announce()
	}
}

func (s *stream) announce() { s.call.tell("media", event{"codec": s.codec.Name, "held": s.held}) }

func (s *stream) agreedSession() *media.RTPSession {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current
}

func (s *stream) agreed() bool { return s.agreedSession() != nil }

func (s *stream) keypad() (media.Codec, bool) {
	if session := s.agreedSession(); session != nil {
		codecs := session.Sess.CommonCodecs()
		if i := slices.IndexFunc(codecs, func(c media.Codec) bool { return c.Name == keypadCodec }); i >= 0 {
			return codecs[i], true
		}
	}
	return media.Codec{}, false
}

func (s *stream) start() {
	s.begin.Do(func() {
		go s.read()
		go s.fillPauses()
	})
}

func (s *stream) read() {
	buffer := make([]byte, media.RTPBufSize)
	for s.call.live.Err() == nil {
		s.rtp.SetReadDeadline(time.Time{})
		session := s.agreedSession()
		if session == nil {
			time.Sleep(packetTime)
			continue
		}
		var packet rtp.Packet
		if _, err := session.ReadRTP(buffer, &packet); errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil || !s.call.answered.Load() {
			// What comes before the answer is the network's ringing and announcements, not the other party.
			continue
		}
		s.heard.Store(true)
		for _, codec := range session.Sess.CommonCodecs() {
			if codec.PayloadTypeRecv() == packet.PayloadType {
				s.call.tell("packet", event{
					"codec": codec.Name, "source": packet.SSRC, "sequence": packet.SequenceNumber,
					"timestamp": packet.Timestamp, "payload": bytes.Clone(packet.Payload),
				})
				break
			}
		}
	}
}

func (s *stream) play(codec string, payload []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// It may have been encoded just before the codec was changed.
	if codec == s.codec.Name {
		s.playedAt = time.Now()
		s.send(payload)
	}
}

func (s *stream) fillPauses() {
	ticks := time.NewTicker(packetTime)
	defer ticks.Stop()
	for ; s.call.live.Err() == nil; <-ticks.C {
		s.mu.Lock()
		if s.writer != nil && time.Since(s.playedAt) > pauseInAudio {
			s.send(bytes.Repeat([]byte{silence[s.codec.Name]}, packetTicks))
		}
		s.mu.Unlock()
	}
}

// send is called with the lock held. Each of our codecs has one byte for each tick of the RTP clock.
func (s *stream) send(payload []byte) {
	// diago would use up sequence numbers on hold, and SRTP loses count after too many.
	if s.pressing || s.held {
		return
	}
	pause := time.Since(s.sentAt)
	if !s.sentAt.IsZero() && pause > pauseInAudio {
		s.writer.DelayTimestamp(uint32(pause/packetTime-1) * packetTicks)
	}
	s.sentAt = time.Now()
	s.writer.WriteSamples(payload, uint32(len(payload)), pause > pauseInAudio, s.codec.PayloadType)
}

// press sends a key in place of the audio (RFC 4733). False if the other party does not take keys that way.
func (s *stream) press(key rune) bool {
	keypad, agreed := s.keypad()
	if !agreed {
		return false
	}
	events := media.RTPDTMFEncode8000(key)
	for i, e := range events {
		s.mu.Lock()
		s.writer.WriteSamples(media.DTMFEncode(e), 0, i == 0, keypad.PayloadType)
		if s.pressing = i < len(events)-1; !s.pressing {
			s.writer.DelayTimestamp(uint32(i) * packetTicks)
			s.sentAt = time.Now()
		}
		s.mu.Unlock()
		time.Sleep(packetTime)
	}
	return true
}

// listen marks the answer, from which audio is due.
func (s *stream) listen() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dueSince = time.Now()
	s.announce()
}

func (s *stream) due() time.Duration {
	if s.held || s.dueSince.IsZero() {
		return s.dueBefore
	}
	return s.dueBefore + time.Since(s.dueSince)
}

// quietFor counts reports too, which a muted telephone still sends.
func (s *stream) quietFor() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held {
		return 0
	}
	return min(time.Since(s.dueSince), time.Since(s.rtp.lastHeard()), time.Since(s.rtcp.lastHeard()))
}

// close says whether any audio came, and for how many seconds some was due.
func (s *stream) close() (bool, float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	if s.current != nil {
		s.current.Close()
	}
	s.rtp.Close()
	s.rtcp.Close()
	return s.heard.Load(), s.due().Seconds()
}
