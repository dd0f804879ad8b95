//go:build linux

package pqbatch

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	pb "example.org/pqbatch/pqbatchv1"
)

// Each benchmark takes turns between the client and the generated stub, on one connection to a server
// with one worker, and reports medians. `./dev client-go cost` runs them.

const hybrid = "mceliece6688128f+mlkem768"

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

// compare reports what two ways cost in microseconds, and the ratio of each round's.
func compare(b *testing.B, client, stub func() float64) {
	client()
	stub()
	var ours, theirs, ratios []float64
	for i := 0; b.Loop(); i++ {
		ours, theirs = append(ours, client()), append(theirs, stub())
		ratios = append(ratios, ours[i]/theirs[i])
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(ours), "client-µs")
	b.ReportMetric(median(theirs), "stub-µs")
	b.ReportMetric(median(ratios), "ratio")
}

// cpuMicroseconds sums the time of all the server's threads.
func (s *testServer) cpuMicroseconds() (total float64) {
	for _, path := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", s.process.Process.Pid))) {
		var nanoseconds float64
		text, _ := os.ReadFile(path) // A thread may have ended.
		fmt.Sscan(string(text), &nanoseconds)
		total += nanoseconds / 1000
	}
	return total
}

// The server's CPU time for an item: 1,000 callers of one item, against BatchDecapsulate of 256.
func BenchmarkThousandCallers(b *testing.B) {
	server := newServer(b, "a", hybrid)
	client, ctx := server.start("--workers", "1"), b.Context()
	var sent []Encapsulation
	request := &pb.BatchDecapsulateRequest{KeyId: "a/1"}
	for i := range 256 {
		sent = append(sent, must(client.Encapsulate(ctx, "a")))
		request.Ciphertexts = append(request.Ciphertexts, sent[i].Ciphertext)
	}
	const items = 40 * 256
	cost := func(callers, itemsEach int, call func(i int) []byte) float64 {
		var started atomic.Int64
		before := server.cpuMicroseconds()
		together(callers, func(i int) {
			for started.Add(int64(itemsEach)) <= items {
				if !bytes.Equal(call(i%256), sent[i%256].SharedSecret) {
					b.Error("a wrong secret")
				}
			}
		})
		return (server.cpuMicroseconds() - before) / items
	}
	compare(b, func() float64 {
		return cost(1000, 1, func(i int) []byte { return must(client.Decapsulate(ctx, "a/1", sent[i].Ciphertext)) })
	}, func() float64 {
		return cost(4, 256, func(i int) []byte {
			return must(client.kem.BatchDecapsulate(ctx, request)).Results[i].GetSharedSecret()
		})
	})
}

// The latency of one call on an idle server, against the unary Decapsulate.
func BenchmarkLoneCall(b *testing.B) {
	client, ctx := newServer(b, "a", hybrid).start("--workers", "1"), b.Context()
	sent := must(client.Encapsulate(ctx, "a"))
	latency := func(call func()) float64 {
		var times []float64
		for range 51 {
			time.Sleep(time.Millisecond)
			start := time.Now()
			call()
			times = append(times, float64(time.Since(start))/1000)
		}
		return median(times)
	}
	request := &pb.DecapsulateRequest{KeyId: sent.KeyID, Ciphertext: sent.Ciphertext}
	compare(b, func() float64 {
		return latency(func() { must(client.Decapsulate(ctx, sent.KeyID, sent.Ciphertext)) })
	}, func() float64 {
		return latency(func() { must(client.kem.Decapsulate(ctx, request)) })
	})
}
