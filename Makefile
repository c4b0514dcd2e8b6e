PYTHON ?= python3
BIN := .venv/bin
DEMO := samples/town-news.ogg
export PATH := $(PATH):/usr/sbin:$(CURDIR)/.tools/bin

.PHONY: install demo serve test lint up down chaos check-deploy check-seaweedfs pins

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	$(BIN)/python -m compileall -q shared services
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

# The name reaches the shell as a variable, so that any character in it is safe.
demo: export RECORDING := $(or $(value FILE),$(DEMO))
demo: install
	$(BIN)/earmark index --out out -- "$$RECORDING"

serve: install
	$(BIN)/earmark serve

test: .venv/installed-dev
	deploy/provide nats-server minio espeak-ng chromium openssl
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

up: install
	deploy/provide nats-server minio
	$(BIN)/python deploy/loopback.py up

down: install
	$(BIN)/python deploy/loopback.py down

chaos: .venv/installed-dev
	deploy/provide nats-server minio
	$(BIN)/python deploy/chaos.py

check-deploy: .venv/installed-dev
	deploy/provide docker-compose kubectl kube-apiserver etcd openssl
	$(BIN)/pytest tests/deploy/check_compose.py tests/deploy/check_kubernetes.py

check-seaweedfs: .venv/installed-dev
	deploy/provide weed openssl
	$(BIN)/pytest tests/deploy/check_seaweedfs.py

# Needs uv.
pins:
	uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header --no-annotate \
		--output-file constraints.txt pyproject.toml

# Passwords for Compose and Kubernetes. NATS would read one that starts with a digit as a number.
.env:
	umask 077; $(PYTHON) -c "import secrets; [print(f'{n}=p{secrets.token_hex(16)}') for n in ('NATS_PASSWORD', 'STORE_PASSWORD', 'EARMARK_TOKEN')]" > $@
