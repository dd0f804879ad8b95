// Makes secrets under a stored key, and has the server recover them. Each goroutine makes calls of
// one item, and the client gathers those into batches. With -ca it connects by TLS, as to the proxy.
package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"sync"
	"time"

	"example.org/pqbatch"
)

func roundTrips(ctx context.Context, client *pqbatch.Client, keyName string, count int) error {
	// A sender would do this itself, with the public key and any library that has the scheme.
	sent := make([]pqbatch.Encapsulation, count)
	for i := range sent {
		var err error
		if sent[i], err = client.Encapsulate(ctx, keyName); err != nil {
			return err
		}
	}

	var tasks sync.WaitGroup
	failures := make([]error, count)
	for i, one := range sent {
		tasks.Go(func() {
			// Decapsulating needs the full id, such as demo/1, since the name may move on.
			secret, err := client.Decapsulate(ctx, one.KeyID, one.Ciphertext)
			if err == nil && !bytes.Equal(secret, one.SharedSecret) {
				err = errors.New("the secrets differ")
			}
			failures[i] = err
		})
	}
	tasks.Wait()
	if err := cmp.Or(failures...); err != nil {
		return err
	}
	fmt.Printf("recovered %d secrets under %s\n", count, sent[0].KeyID)
	return nil
}

func run() error {
	server := flag.String("server", "127.0.0.1:50051", "HOST:PORT or unix:PATH")
	key := flag.String("key", "demo", "a stored key's name")
	certFile := flag.String("cert", "", "PEM file with the client's certificate and key")
	caFile := flag.String("ca", "", "PEM file with the authority of the server's certificate")
	flag.Parse()

	options := []pqbatch.Option{pqbatch.WithRetryTime(time.Second)}
	if *certFile != "" || *caFile != "" {
		config, err := pqbatch.LoadTLS(*caFile, *certFile, "")
		if err != nil {
			return err
		}
		options = append(options, pqbatch.WithTLS(config))
	}
	client, err := pqbatch.NewClient(*server, options...)
	if err != nil {
		return err
	}
	defer client.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	return roundTrips(ctx, client, *key, 32)
}

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}
