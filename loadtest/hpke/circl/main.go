// Prints the microseconds that CIRCL takes to open an xwing message.
// Its input is what `open seal xwing` prints; see ../open.cc.
package main

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/cloudflare/circl/hpke"
)

const span = 16 // Messages that are timed together.

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	var lines [][]byte
	for _, line := range strings.Fields(string(must(io.ReadAll(os.Stdin)))) {
		lines = append(lines, must(hex.DecodeString(line)))
	}
	kem := hpke.KEM_XWING.Scheme()
	suite := hpke.NewSuite(hpke.KEM_XWING, hpke.KDF_HKDF_SHA256, hpke.AEAD_AES128GCM)
	key := must(kem.UnmarshalBinaryPrivateKey(lines[0]))
	receiver := must(suite.NewReceiver(key, []byte("bench")))
	messages := lines[1:]
	open := func(message []byte) []byte {
		enc, ciphertext := message[:kem.CiphertextSize()], message[kem.CiphertextSize():]
		return must(must(receiver.Setup(enc)).Open(ciphertext, nil))
	}
	for i, message := range messages {
		if !bytes.Equal(open(message), bytes.Repeat([]byte{byte(i)}, 64)) {
			log.Fatalf("message %d has the wrong plaintext", i)
		}
	}

	best := time.Hour
	for begun := time.Now(); time.Since(begun) < 300*time.Millisecond; {
		for some := range slices.Chunk(messages, span) {
			start := time.Now()
			for _, message := range some {
				open(message)
			}
			best = min(best, time.Since(start))
		}
	}
	fmt.Printf("%.3f\n", best.Seconds()*1e6/span)
}
