// Prints core/math/mlkem/testdata/go.txt: seeded rounds of ML-KEM, computed by Go's crypto/mlkem.
// core/math/mlkem/mlkem_test.cc runs the same rounds on every instruction set.
package main

import (
	"bytes"
	"crypto/mlkem"
	"crypto/mlkem/mlkemtest"
	"crypto/sha256"
	"crypto/sha3"
	"encoding/binary"
	"fmt"
	"log"
	"slices"
)

const (
	rounds      = 10000
	wholeRounds = 2 // These are printed in full.
)

type privateKey interface {
	Decapsulate(ciphertext []byte) ([]byte, error)
}

type parameterSet struct {
	name            string
	ciphertextBytes int
	// Makes a key pair from the seed, and encapsulates the message to it.
	start func(seed, message []byte) (key privateKey, publicKey, secret, ciphertext []byte)
}

var sets = []parameterSet{
	{"mlkem768", mlkem.CiphertextSize768,
		func(seed, message []byte) (privateKey, []byte, []byte, []byte) {
			key := must(mlkem.NewDecapsulationKey768(seed))
			secret, ciphertext, err := mlkemtest.Encapsulate768(key.EncapsulationKey(), message)
			return key, key.EncapsulationKey().Bytes(), secret, must(ciphertext, err)
		}},
	{"mlkem1024", mlkem.CiphertextSize1024,
		func(seed, message []byte) (privateKey, []byte, []byte, []byte) {
			key := must(mlkem.NewDecapsulationKey1024(seed))
			secret, ciphertext, err := mlkemtest.Encapsulate1024(key.EncapsulationKey(), message)
			return key, key.EncapsulationKey().Bytes(), secret, must(ciphertext, err)
		}},
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// Returns all that the round computes.
func runRound(set parameterSet, round uint32) []byte {
	input := binary.LittleEndian.AppendUint32([]byte(set.name), round)
	random := sha3.SumSHAKE256(input, 100+set.ciphertextBytes)
	seed, message, noise := random[:64], random[64:96], random[100:]
	key, publicKey, secret, ciphertext := set.start(seed, message)

	damaged := bytes.Clone(ciphertext)
	bit := binary.LittleEndian.Uint32(random[96:]) % uint32(8*len(damaged))
	damaged[bit/8] ^= 1 << (bit % 8)
	received := slices.Concat(must(key.Decapsulate(ciphertext)), must(key.Decapsulate(damaged)),
		must(key.Decapsulate(noise)))

	if round < wholeRounds {
		prefix := fmt.Sprintf("%s.%d.", set.name, round)
		fmt.Printf("%sseed %x\n", prefix, seed)
		fmt.Printf("%smessage %x\n", prefix, message)
		fmt.Printf("%spublic_key %x\n", prefix, publicKey)
		fmt.Printf("%sciphertext %x\n", prefix, ciphertext)
		fmt.Printf("%ssecret %x\n", prefix, secret)
		fmt.Printf("%sdamaged_ciphertext %x\n", prefix, damaged)
		fmt.Printf("%srejection_secret %x\n", prefix, received[32:64])
	}
	return slices.Concat(publicKey, ciphertext, secret, received)
}

func main() {
	fmt.Println("# Made by tests/interop/mlkem/rounds, with Go's crypto/mlkem. For tests only.")
	for _, set := range sets {
		var digest [sha256.Size]byte
		for round := range uint32(rounds) {
			digest = sha256.Sum256(slices.Concat(digest[:], runRound(set, round)))
		}
		fmt.Printf("%s.digest_of_%d_rounds %x\n", set.name, rounds, digest)
	}
}
