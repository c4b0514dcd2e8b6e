asyncapi: 3.0.0
info:
  title: Earmark events
  version: "1"
  description: >-
    Each segment, chapter and finished, failed or deleted recording, as a CloudEvent in structured JSON.
    The JetStream stream `earmark-events` retains them. When a revision is finished or a recording is
    deleted, the events of its earlier revisions are purged. Webhooks, server-sent events and
    `earmark events` carry the same messages. events.md has the rules for consumers.
  license:
    name: Apache-2.0
defaultContentType: application/cloudevents+json
servers:
  cluster:
    host: 127.0.0.1:4222
    protocol: nats
    description: The server that EARMARK_NATS_URL names.
channels:
  segments:
    address: events.{key}.{revision}.segment
    parameters: &parameters
      key:
        description: The recording's key, 32 hexadecimal digits.
        location: $message.payload#/data/recording/key
      revision:
        description: The recording's revision, from 1.
        location: $message.payload#/data/recording/revision
    messages:
      SegmentIndexed:
        name: earmark.segment.indexed
        summary: One sentence, with all that a search document needs.
        payload:
          $ref: ./events.schema.json#/definitions/SegmentIndexed
  chapters:
    address: events.{key}.{revision}.chapter
    parameters: *parameters
    messages:
      ChapterIndexed:
        name: earmark.chapter.indexed
        summary: One chapter, with its title, keywords and summary.
        payload:
          $ref: ./events.schema.json#/definitions/ChapterIndexed
  recordings:
    address: events.{key}.{revision}.recording
    parameters: *parameters
    messages:
      RecordingFinished:
        name: earmark.recording.finished
        summary: The completion marker. It follows the revision's segments and chapters, and counts them.
        payload:
          $ref: ./events.schema.json#/definitions/RecordingFinished
      RecordingFailed:
        name: earmark.recording.failed
        summary: A job failed. It withdraws nothing.
        payload:
          $ref: ./events.schema.json#/definitions/RecordingFailed
      RecordingDeleted:
        name: earmark.recording.deleted
        summary: The tombstone. It withdraws all earlier revisions.
        payload:
          $ref: ./events.schema.json#/definitions/RecordingDeleted
operations:
  sendSegments:
    action: send
    channel:
      $ref: "#/channels/segments"
  sendChapters:
    action: send
    channel:
      $ref: "#/channels/chapters"
  sendRecordings:
    action: send
    channel:
      $ref: "#/channels/recordings"
