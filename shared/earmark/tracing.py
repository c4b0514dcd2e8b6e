"""One OpenTelemetry trace per job. Its context is kept in the job's state, so it outlives every process."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from opentelemetry import trace
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from earmark.errors import cause_of

_W3C = TraceContextTextMapPropagator()


def is_exported() -> bool:
    return any(os.environ.get(f"OTEL_EXPORTER_OTLP_{part}ENDPOINT") for part in ("", "TRACES_"))


def start(service: str) -> None:
    """Give jobs trace ids, and export their spans if an OTLP endpoint is set."""
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    name = os.environ.get("OTEL_SERVICE_NAME") or f"earmark-{service}"
    provider = TracerProvider(resource=Resource.create({"service.name": name}))
    if is_exported():
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter

        provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)


def from_environment() -> dict[str, str]:
    """The caller's context, as OpenTelemetry's tools pass it to a command."""
    return {name: value for name in _W3C.fields if (value := os.environ.get(name.upper()))}


def context() -> dict[str, str]:
    """The current span's, as `traceparent` and `tracestate`."""
    carrier: dict[str, str] = {}
    _W3C.inject(carrier)
    return carrier


def trace_id(carrier: Mapping[str, str]) -> str | None:
    found = trace.get_current_span(_W3C.extract(carrier)).get_span_context()
    return trace.format_trace_id(found.trace_id) if found.is_valid else None


@contextmanager
def span(name: str, parent: Mapping[str, str], **attributes: str | int) -> Iterator[None]:
    """An exception's own text is left out, since it may quote the transcript."""
    with trace.get_tracer("earmark").start_as_current_span(
        name,
        _W3C.extract(parent),
        attributes={f"earmark.{key}": value for key, value in attributes.items()},
        record_exception=False,
        set_status_on_exception=False,
    ) as current:
        try:
            yield
        except Exception as error:
            current.set_status(trace.StatusCode.ERROR, cause_of(error, name))
            raise
