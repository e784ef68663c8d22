package main

// Reading headers that sipgo leaves as text.

import (
	"strconv"
	"strings"

	"github.com/emiago/sipgo/sip"
)

var compactNames = map[string]string{"Supported": "k", "Session-Expires": "x", "Event": "o"}

// value joins every header of this name, as a list with commas.
func value(message sip.Message, name string) string {
	var values []string
	for _, header := range append(message.GetHeaders(name), message.GetHeaders(compactNames[name])...) {
		values = append(values, header.Value())
	}
	return strings.Join(values, ",")
}

func words(message sip.Message, name string) []string {
	return strings.FieldsFunc(strings.ToLower(value(message, name)), func(r rune) bool { return strings.ContainsRune(",; \t(", r) })
}

// number is the one that the header begins with, or 0.
func number(message sip.Message, name string) int {
	if all := words(message, name); len(all) > 0 {
		return atoi(all[0])
	}
	return 0
}

func atoi(text string) int {
	parsed, _ := strconv.ParseUint(text, 10, 31)
	return int(parsed)
}

func parameter(parameters sip.HeaderParams, name string) string {
	found, _ := parameters.Get(name)
	return found
}

func tagged(tag string) sip.HeaderParams { return sip.HeaderParams{{K: "tag", V: tag}} }
