// An Oblivious HTTP client (RFC 9458) on Go's standard library alone.
//
//	ohttp KEYS_FILE REQUEST
//
// Takes the first key and suite of an application/ohttp-keys file, which must be HKDF-SHA256 with
// AES-GCM. Prints the encapsulated request in hex, reads the encapsulated response in hex, and
// prints what it holds.
package main

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hpke"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"log"
	"os"
	"slices"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: ohttp KEYS_FILE REQUEST")
	}
	u16 := binary.BigEndian.Uint16
	keys := must(os.ReadFile(os.Args[1]))
	config := keys[2 : 2+u16(keys)]
	kem := must(hpke.NewKEM(u16(config[1:])))
	keyEnd := 3 + len(must(kem.GenerateKey()).PublicKey().Bytes())
	key := must(kem.NewPublicKey(config[3:keyEnd]))
	suite := config[keyEnd+2:][:4]
	kdf, aead := must(hpke.NewKDF(u16(suite))), must(hpke.NewAEAD(u16(suite[2:])))

	header := slices.Concat(config[:3], suite)
	info := slices.Concat([]byte("message/bhttp request\x00"), header)
	enc, sender, err := hpke.NewSender(key, kdf, aead, info)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%x%x%x\n", header, enc, must(sender.Seal(nil, []byte(os.Args[2]))))

	var response []byte
	must(fmt.Scanf("%x", &response))
	size := map[uint16]int{1: 16, 2: 32}[aead.ID()]
	secret := must(sender.Export("message/bhttp response", size))
	salt := slices.Concat(enc, response[:size])
	block := must(aes.NewCipher(must(hkdf.Key(sha256.New, secret, salt, "key", size))))
	nonce := must(hkdf.Key(sha256.New, secret, salt, "nonce", 12))
	must(os.Stdout.Write(must(must(cipher.NewGCM(block)).Open(nil, nonce, response[size:], nil))))
}
