package runners

import (
	"context"
	"fmt"

	jobpb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/jobmanagement_v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
)

// endpoint is the address of a job server that the user runs.
type endpoint string

func connectEndpoint(ctx context.Context, o Options) (submitter, Capacity, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	server := endpoint(o.Endpoint)
	err := server.use(func(jobs jobService) error {
		_, err := jobs.client.GetJobs(ctx, &jobpb.GetJobsRequest{})
		return err
	})
	if err != nil {
		return nil, Capacity{}, fmt.Errorf("cannot reach a job server at %s: %s", o.Endpoint, rootCause(status.Convert(err).Message()))
	}
	return server, slotsByHost{}.capacity(o.Workers), nil
}

func (e endpoint) submit(ctx context.Context, job portableJob) error {
	return e.use(func(jobs jobService) error { return jobs.submit(ctx, job) })
}

// use holds a connection only during f, as a Runner has no Close.
func (e endpoint) use(f func(jobService) error) error {
	connection, err := grpc.NewClient(string(e), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer connection.Close()
	return f(jobService{jobpb.NewJobServiceClient(connection)})
}
