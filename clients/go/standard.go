package pqbatch

import (
	"bytes"
	"context"
	"crypto"
	"crypto/ecdh"
	"crypto/hpke"
	"crypto/mlkem"
	"crypto/rand"
	"crypto/sha3"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
)

// The standard library's interfaces take no context, so their calls have this deadline.
const standardTimeout = 30 * time.Second

// Decapsulator returns a stored mlkem768, mlkem1024 or xwing key in the form that code written for
// crypto/mlkem takes. The private key stays in the server. keyID is a full id, or a bare name for the
// version that is primary now.
//
// ctx is for fetching the public key. Each Decapsulate is then a call of c with a deadline of 30
// seconds, while the Encapsulator needs no server.
func (c *Client) Decapsulator(ctx context.Context, keyID string) (crypto.Decapsulator, error) {
	key, err := c.remoteKey(ctx, keyID)
	if err != nil {
		return nil, err
	}
	return key, nil
}

// HPKEPrivateKey is [Client.Decapsulator] for [hpke.Open] and [hpke.NewRecipient]. The server then
// only decapsulates, so a message may be of any length, and a context may have many.
func (c *Client) HPKEPrivateKey(ctx context.Context, keyID string) (hpke.PrivateKey, error) {
	key, err := c.remoteKey(ctx, keyID)
	if err != nil {
		return nil, err
	}
	xwing, ok := key.public.(xwingPublicKey)
	if !ok {
		return hpke.NewMLKEMPrivateKey(key)
	}
	// crypto/hpke makes a hybrid key only of two halves, and the server gives neither half's secret.
	// Its ML-KEM key, though, hands the whole enc to a Decapsulator, and can stand under another KEM.
	public, err := hpke.NewHybridPublicKey(xwing.mlkem, xwing.x25519)
	if err != nil {
		return nil, err
	}
	key.public = xwing.mlkem
	inner, err := hpke.NewMLKEMPrivateKey(key)
	return xwingHPKEKey{inner, public}, err
}

type remoteKey struct {
	client             *Client
	keyID, fingerprint string
	public             crypto.Encapsulator
}

func (c *Client) remoteKey(ctx context.Context, keyID string) (*remoteKey, error) {
	stored, err := c.PublicKey(ctx, keyID)
	if err != nil {
		return nil, err
	}
	key := &remoteKey{client: c, keyID: stored.KeyID, fingerprint: stored.Fingerprint}
	switch stored.Scheme {
	case "mlkem768":
		key.public, err = mlkem.NewEncapsulationKey768(stored.Bytes)
	case "mlkem1024":
		key.public, err = mlkem.NewEncapsulationKey1024(stored.Bytes)
	case "xwing":
		key.public, err = newXWingPublicKey(stored.Bytes)
	default:
		return nil, errorf(codes.InvalidArgument, "%s is a key of %s, but the standard library has only "+
			"mlkem768, mlkem1024 and xwing; use Client.Decapsulate", stored.KeyID, stored.Scheme)
	}
	if err != nil {
		return nil, errorf(codes.Internal, "the public key of %s is malformed: %v", stored.KeyID, err)
	}
	return key, nil
}

func (k *remoteKey) Encapsulator() crypto.Encapsulator { return k.public }

func (k *remoteKey) Decapsulate(ciphertext []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), standardTimeout)
	defer cancel()
	return k.client.Decapsulate(ctx, k.keyID, ciphertext, WithFingerprint(k.fingerprint))
}

type xwingHPKEKey struct {
	hpke.PrivateKey
	public hpke.PublicKey
}

func (k xwingHPKEKey) KEM() hpke.KEM             { return k.public.KEM() }
func (k xwingHPKEKey) PublicKey() hpke.PublicKey { return k.public }

// xwingPublicKey is X-Wing's sender, which the standard library offers only inside HPKE.
type xwingPublicKey struct {
	mlkem  *mlkem.EncapsulationKey768
	x25519 *ecdh.PublicKey
}

func newXWingPublicKey(encoded []byte) (key xwingPublicKey, err error) {
	split := min(len(encoded), mlkem.EncapsulationKeySize768)
	if key.mlkem, err = mlkem.NewEncapsulationKey768(encoded[:split]); err != nil {
		return key, err
	}
	if key.x25519, err = ecdh.X25519().NewPublicKey(encoded[split:]); err != nil {
		return key, err
	}
	// A point of low order fails with every scalar. Encapsulate could not report that.
	probe, err := ecdh.X25519().NewPrivateKey(bytes.Repeat([]byte{1}, 32))
	if err == nil {
		_, err = probe.ECDH(key.x25519)
	}
	return key, err
}

func (k xwingPublicKey) Bytes() []byte { return append(k.mlkem.Bytes(), k.x25519.Bytes()...) }

func (k xwingPublicKey) Encapsulate() (sharedKey, ciphertext []byte) {
	ephemeral, err := ecdh.X25519().GenerateKey(rand.Reader)
	if err != nil {
		panic(err) // The system's randomness never returns an error.
	}
	classical, err := ephemeral.ECDH(k.x25519)
	if err != nil {
		panic(err) // newXWingPublicKey has checked the point.
	}
	postQuantum, ciphertext := k.mlkem.Encapsulate()
	point := ephemeral.PublicKey().Bytes()
	input := slices.Concat(postQuantum, classical, point, k.x25519.Bytes(), []byte(`\.//^\`))
	secret := sha3.Sum256(input)
	clear(input)
	clear(postQuantum)
	clear(classical)
	return secret[:], append(ciphertext, point...)
}
