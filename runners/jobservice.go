package runners

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	jobpb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/jobmanagement_v1"
	"google.golang.org/grpc/status"
)

// jobService runs jobs through Beam's job API, which prism and job servers speak.
type jobService struct{ client jobpb.JobServiceClient }

func (s jobService) submit(ctx context.Context, job portableJob) error {
	// A submit that was cut short could leave a job running under an unknown id.
	calls, release := outlive(ctx)
	defer release()
	id, err := s.start(calls, job)
	if err != nil {
		return fmt.Errorf("the job was not accepted: %s", rootCause(status.Convert(err).Message()))
	}
	job.announce("")
	stop := context.AfterFunc(ctx, func() {
		_, _ = s.client.Cancel(calls, &jobpb.CancelJobRequest{JobId: id}) // follow sees the outcome.
	})
	defer stop()
	return s.follow(calls, id, job.worker)
}

func (s jobService) start(ctx context.Context, job portableJob) (id string, err error) {
	encoded, err := job.options.proto()
	if err != nil {
		return "", err
	}
	prepared, err := s.client.Prepare(ctx, &jobpb.PrepareJobRequest{Pipeline: job.model, PipelineOptions: encoded, JobName: job.Name})
	if err != nil {
		return "", err
	}
	started, err := s.client.Run(ctx, &jobpb.RunJobRequest{PreparationId: prepared.GetPreparationId()})
	return started.GetJobId(), err
}

// follow waits for the job's end. A failure's cause may come before or after its
// state, so a failed job's messages are read until there is one.
func (s jobService) follow(ctx context.Context, id string, worker workerBinary) error {
	messages, err := s.client.GetMessageStream(ctx, &jobpb.JobMessagesRequest{JobId: id})
	var failed bool
	var trace string
	for err == nil && (!failed || trace == "") {
		var update *jobpb.JobMessagesResponse
		update, err = messages.Recv()
		if message := update.GetMessageResponse(); message.GetImportance() == jobpb.JobMessage_JOB_MESSAGE_ERROR {
			trace = message.GetMessageText()
		}
		switch update.GetStateResponse().GetState() {
		case jobpb.JobState_DONE:
			return nil
		case jobpb.JobState_CANCELLED:
			return errCancelledElsewhere
		case jobpb.JobState_FAILED:
			failed = true
		}
	}
	if failed || errors.Is(err, io.EOF) {
		return worker.failure(cmp.Or(trace, "the job server gave no cause"))
	}
	return fmt.Errorf("lost the job server: %s", rootCause(status.Convert(err).Message()))
}
