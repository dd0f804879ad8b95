package pqbatch

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	pb "example.org/pqbatch/pqbatchv1"
)

// An Error says why one call failed. gRPC's [status.Code] reads it. If the call's context ended,
// [errors.Is] finds the context's error in it.
type Error struct {
	Code    codes.Code
	Message string // The cause and the cure, for people to read.
	Reason  string // With ResourceExhausted: "queue_full", "too_large" or "key_quota".

	cause error
}

func (e *Error) Error() string { return fmt.Sprintf("pqbatch: %v: %s", e.Code, e.Message) }

// Unwrap returns the context's error, if that ended the call.
func (e *Error) Unwrap() error { return e.cause }

// GRPCStatus returns the code and the message.
func (e *Error) GRPCStatus() *status.Status { return status.New(e.Code, e.Message) }

func errorf(code codes.Code, format string, values ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, values...)}
}

func fromMessage(failure *pb.Error) *Error {
	if failure == nil {
		return nil
	}
	return &Error{Code: codes.Code(failure.Code), Message: failure.Message, Reason: failure.Reason}
}

func fromStatus(err error, trailer metadata.MD) *Error {
	if err == nil {
		return nil
	}
	s := status.Convert(err)
	failure := &Error{Code: s.Code(), Message: s.Message()}
	if reasons := trailer.Get("pqbatch-reason"); len(reasons) > 0 {
		failure.Reason = reasons[0]
	}
	if failure.Code == codes.Canceled {
		// This is how gRPC reports the proxy's reset when a replica dies. If it was the caller who
		// cancelled, retry says so instead.
		failure.Code = codes.Unavailable
	}
	return failure
}

// invoke makes a unary call, once.
func invoke[Request, Response any](ctx context.Context,
	method func(context.Context, *Request, ...grpc.CallOption) (*Response, error), request *Request,
) (*Response, *Error) {
	var trailer metadata.MD
	response, err := method(ctx, request, grpc.Trailer(&trailer))
	return response, fromStatus(err, trailer)
}

const (
	firstPause   = 10 * time.Millisecond
	longestPause = time.Second
)

// retry makes attempts until one succeeds, or fails for good, or the time is up. An attempt that
// spendsKey is repeated only if the server says that it did nothing.
func retry[Result any](ctx context.Context, c *Client, spendsKey bool, attempt func() (Result, *Error)) (Result, error) {
	var none Result
	var last *Error
	var giveUp time.Time
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		if err := c.interruption(ctx, last); err != nil {
			return none, err
		}
		result, failure := attempt()
		if failure == nil {
			return result, nil
		}
		if deadline, ok := ctx.Deadline(); ok && !time.Now().Before(deadline) {
			<-ctx.Done() // gRPC can notice a deadline a moment before the context does.
		}
		if err := c.interruption(ctx, last); err != nil {
			return none, err
		}
		if last == nil {
			giveUp = time.Now().Add(c.retryTime)
		}
		last = failure
		safe := failure.Reason == "queue_full" || (failure.Code == codes.Unavailable && !spendsKey)
		left := time.Until(giveUp)
		if !safe || left <= 0 {
			return none, failure
		}
		select {
		case <-time.After(min(pause/2+rand.N(pause/2), left)):
		case <-ctx.Done():
		case <-c.closed.Done():
		}
	}
}

// interruption returns an error if the caller has ended the call, or closed the client.
func (c *Client) interruption(ctx context.Context, lastFailure *Error) *Error {
	cause := ctx.Err()
	if cause == nil {
		if c.closed.Err() != nil {
			return errorf(codes.Canceled, "the client is closed")
		}
		return nil
	}
	err := &Error{Code: codes.Canceled, Message: cause.Error(), cause: cause}
	if errors.Is(cause, context.DeadlineExceeded) {
		err.Code = codes.DeadlineExceeded
	}
	if lastFailure != nil {
		err.Message += fmt.Sprintf(", while retrying after %v: %s", lastFailure.Code, lastFailure.Message)
	}
	return err
}
