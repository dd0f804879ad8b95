// Makes secrets under a stored key, and has the server recover them in one batch. With -cert it
// connects to the proxy, by mutual TLS with a post-quantum key exchange.
package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"flag"
	"fmt"
	"log"
	"os"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"

	pb "example/pqbatch/v1"
)

func transport(certFile, caFile string) (credentials.TransportCredentials, error) {
	if certFile == "" && caFile == "" {
		return insecure.NewCredentials(), nil
	}
	cert, err := tls.LoadX509KeyPair(certFile, certFile)
	if err != nil {
		return nil, fmt.Errorf("-cert: %w", err)
	}
	authorities, err := os.ReadFile(caFile)
	if err != nil {
		return nil, fmt.Errorf("-ca: %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(authorities) {
		return nil, fmt.Errorf("-ca: %s holds no PEM certificate", caFile)
	}
	return credentials.NewTLS(&tls.Config{
		Certificates:     []tls.Certificate{cert},
		RootCAs:          roots,
		MinVersion:       tls.VersionTLS13,
		CurvePreferences: []tls.CurveID{tls.X25519MLKEM768},
	}), nil
}

func roundTrip(ctx context.Context, kem pb.KemServiceClient, keyName string, count int) error {
	batch := &pb.BatchDecapsulateRequest{KeyId: keyName}
	var secrets [][]byte
	for range count {
		// A sender would do this itself, with the public key and any library that has the scheme.
		sent, err := kem.Encapsulate(ctx, &pb.EncapsulateRequest{KeyId: batch.KeyId})
		if err != nil {
			return err
		}
		// Keep the full id, such as demo/1: decapsulation needs it, and the name may move on.
		batch.KeyId = sent.KeyId
		batch.Ciphertexts = append(batch.Ciphertexts, sent.Ciphertext)
		secrets = append(secrets, sent.SharedSecret)
	}

	response, err := kem.BatchDecapsulate(ctx, batch)
	if err != nil {
		return err
	}
	for i, result := range response.Results {
		// Each item succeeds or fails alone.
		if failure := result.GetError(); failure != nil {
			return fmt.Errorf("item %d: %s", i, failure.Message)
		}
		if !bytes.Equal(result.GetSharedSecret(), secrets[i]) {
			return fmt.Errorf("item %d: the secrets differ", i)
		}
	}
	fmt.Printf("recovered %d secrets under %s\n", len(response.Results), batch.KeyId)
	return nil
}

func run() error {
	server := flag.String("server", "127.0.0.1:50051", "HOST:PORT or unix:PATH")
	key := flag.String("key", "demo", "a stored key's name")
	certFile := flag.String("cert", "", "PEM file with the client's certificate and key")
	caFile := flag.String("ca", "", "PEM file with the authority of the proxy's certificate")
	flag.Parse()

	creds, err := transport(*certFile, *caFile)
	if err != nil {
		return err
	}
	connection, err := grpc.NewClient(*server, grpc.WithTransportCredentials(creds))
	if err != nil {
		return err
	}
	defer connection.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	return roundTrip(ctx, pb.NewKemServiceClient(connection), *key, 32)
}

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}
