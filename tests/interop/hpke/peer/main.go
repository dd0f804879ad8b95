// An HPKE sender and receiver on Go's standard library alone.
//
//	peer seal|open KEY_FILE KEM KDF AEAD INFO <input >output
//
// KEM, KDF and AEAD are HPKE's numbers. The key is raw bytes, or PEM: X.509 for seal, and PKCS#8
// of X25519 for open.
package main

import (
	"crypto/ecdh"
	"crypto/hpke"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"io"
	"log"
	"os"
	"strconv"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func number(text string) uint16 { return uint16(must(strconv.ParseUint(text, 0, 16))) }

func rawKey(file []byte, kem hpke.KEM) []byte {
	block, _ := pem.Decode(file)
	switch {
	case block == nil:
		return file
	case block.Type == "PRIVATE KEY":
		return must(x509.ParsePKCS8PrivateKey(block.Bytes)).(*ecdh.PrivateKey).Bytes()
	case kem.ID() == hpke.DHKEM(ecdh.X25519()).ID():
		return must(x509.ParsePKIXPublicKey(block.Bytes)).(*ecdh.PublicKey).Bytes()
	}
	// crypto/x509 knows no post-quantum algorithm.
	var info struct {
		Algorithm pkix.AlgorithmIdentifier
		Key       asn1.BitString
	}
	must(asn1.Unmarshal(block.Bytes, &info))
	return info.Key.Bytes
}

func seal(kem hpke.KEM, kdf hpke.KDF, aead hpke.AEAD, raw, info, plaintext []byte) ([]byte, error) {
	return hpke.Seal(must(kem.NewPublicKey(raw)), kdf, aead, info, plaintext)
}

func open(kem hpke.KEM, kdf hpke.KDF, aead hpke.AEAD, raw, info, message []byte) ([]byte, error) {
	return hpke.Open(must(kem.NewPrivateKey(raw)), kdf, aead, info, message)
}

func main() {
	if len(os.Args) != 7 || (os.Args[1] != "seal" && os.Args[1] != "open") {
		log.Fatal("usage: peer seal|open KEY_FILE KEM KDF AEAD INFO")
	}
	operation := seal
	if os.Args[1] == "open" {
		operation = open
	}
	kem := must(hpke.NewKEM(number(os.Args[3])))
	kdf := must(hpke.NewKDF(number(os.Args[4])))
	aead := must(hpke.NewAEAD(number(os.Args[5])))
	key := rawKey(must(os.ReadFile(os.Args[2])), kem)
	input := must(io.ReadAll(os.Stdin))
	must(os.Stdout.Write(must(operation(kem, kdf, aead, key, []byte(os.Args[6]), input))))
}
