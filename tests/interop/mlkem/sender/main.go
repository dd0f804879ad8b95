// Encapsulates to ML-KEM-768 and ML-KEM-1024 keys with Go's standard library.
//
// Reads a public key in hex from each line, and prints a ciphertext and its secret for it.
package main

import (
	"bufio"
	"crypto/mlkem"
	"encoding/hex"
	"fmt"
	"log"
	"os"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func encapsulate(key []byte) (secret, ciphertext []byte) {
	if len(key) == mlkem.EncapsulationKeySize768 {
		return must(mlkem.NewEncapsulationKey768(key)).Encapsulate()
	}
	return must(mlkem.NewEncapsulationKey1024(key)).Encapsulate()
}

func main() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		secret, ciphertext := encapsulate(must(hex.DecodeString(lines.Text())))
		fmt.Printf("%x %x\n", ciphertext, secret)
	}
}
