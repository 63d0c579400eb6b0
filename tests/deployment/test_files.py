"""The containers are not run here. These check that what their files name exists, and fits together."""

import os
import re
from pathlib import Path

import kubernetes_validate
import pytest
import yaml
from prometheus_client import REGISTRY
from typer.main import get_command

from kafka_harness import fetch, wait_for
from rosewire.cli import app
from rosewire_shared.runtime.kafka import metrics  # noqa: F401
from rosewire_shared.runtime.kafka.connection import REQUEST_TIMEOUT_MS
from rosewire_shared.runtime.kafka.monitor import Monitor
from rosewire_shared.runtime.kafka.topics import ALERTS, ALL_SERVICES, GATEWAY, full_name
from rosewire_shared.settings.gateway import WEB_PORT_OFFSET
from rosewire_shared.settings.root import SECTIONS, load_settings, variable_of
from rosewire_shared.settings.service import ServiceSettings

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "infra/Dockerfile").read_text()


def read(name):
    return yaml.safe_load((ROOT / name).read_text())


COMPOSE = read("docker-compose.yml")["services"]
OBJECTS = read("infra/kubernetes/services.yaml")["items"]
WORKLOADS = {each["metadata"]["name"]: each for each in OBJECTS if "template" in each["spec"]}
CONFIG_MAP = read("infra/kubernetes/settings.yaml")


@pytest.fixture
def settings_in_image(monkeypatch):
    def load(variables):
        for name in [name for name in os.environ if name.startswith("ROSEWIRE_")]:
            monkeypatch.delenv(name)
        known = {
            variable_of(section, name) for section, model in SECTIONS.items() for name in model.model_fields
        }
        for name, value in (dict(re.findall(r"(ROSEWIRE_\w+)=(\S+)", DOCKERFILE)) | variables).items():
            assert name in known
            monkeypatch.setenv(name, re.sub(r"\$\{\w+:[-?](.*)\}", r"\1", value))
        return load_settings()

    return load


def service_of(arguments):
    command, *rest = arguments
    return get_command(app).commands[command].make_context(command, rest).params["service"]


@pytest.mark.parametrize("name", ALL_SERVICES)
def test_compose_runs_each_service_with_real_settings(name, settings_in_image):
    service = COMPOSE[name]
    settings = settings_in_image(service["environment"])
    assert service_of(service["command"]) == name
    assert service["build"] == {"context": ".", "dockerfile": "infra/Dockerfile"}
    assert f"://{settings.kafka.brokers}" in COMPOSE["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"]
    assert f":{settings.service.monitor_port}/health" in DOCKERFILE
    assert (settings.gateway.token is not None) == (name == GATEWAY.name)
    # What would stop --scale.
    assert "container_name" not in service
    ports = [int(re.fullmatch(r"[\d.]+:\d+-\d+:(\d+)", port)[1]) for port in service.get("ports", [])]
    served = [settings.gateway.port, settings.gateway.port + WEB_PORT_OFFSET]
    assert ports == (served if name == GATEWAY.name else [])


def test_compose_opens_ports_on_loopback_alone_and_runs_the_tested_kafka():
    assert all(port.startswith("127.0.0.1:") for each in COMPOSE.values() for port in each.get("ports", []))
    version = COMPOSE["kafka"]["image"].removeprefix("apache/kafka:")
    assert f"<version>{version}</version>" in (ROOT / "app/rosewire/cluster/pom.xml").read_text()


def test_compose_gives_alerts_their_rules_and_faust_and_starts_them_only_when_asked():
    service = COMPOSE[ALERTS.name]
    assert service["command"][-1] in [volume["target"] for volume in service["volumes"]]
    assert service["profiles"] == ["alerts"]
    assert "ARG EXTRAS=alerts\n" in DOCKERFILE


def test_the_manifests_fit_the_kubernetes_schema():
    for each in [CONFIG_MAP, *OBJECTS]:
        kubernetes_validate.validate(each, kubernetes_validate.latest_version(), strict=True)


def test_the_manifests_run_probe_and_scale_each_service(settings_in_image):
    settings = settings_in_image(CONFIG_MAP["data"])
    pods = {name: each["spec"]["template"] for name, each in WORKLOADS.items()}
    scalers = {
        each["spec"]["scaleTargetRef"]["name"]: each
        for each in read("infra/kubernetes/scaling.yaml")["items"]
    }
    assert list(pods) == [f"rosewire-{name}" for name in ALL_SERVICES]
    for name, service in ALL_SERVICES.items():
        pod = pods[f"rosewire-{name}"]
        [container] = pod["spec"]["containers"]
        assert service_of(container["args"]) == pod["metadata"]["labels"]["service"] == name
        ports = {port["name"]: port["containerPort"] for port in container["ports"]}
        assert ports[container["livenessProbe"]["httpGet"]["port"]] == settings.service.monitor_port
        if service is GATEWAY:
            assert ports["grpc"] == container["readinessProbe"]["grpc"]["port"] == settings.gateway.port
        elif service is ALERTS:
            [volume] = [each["name"] for each in pod["spec"]["volumes"] if "secret" in each]
            mounts = {each["name"]: each["mountPath"] for each in container["volumeMounts"]}
            assert container["args"][-1] == f"{mounts[volume]}/alerts.toml"
        else:
            watched = scalers[f"rosewire-{name}"]["spec"]["triggers"][0]["metadata"]
            assert watched["bootstrapServers"] == settings.kafka.brokers
            assert watched["consumerGroup"] == full_name(settings.kafka, name)
            assert watched["topic"] == full_name(settings.kafka, service.inputs[0])


def test_a_rollout_never_has_two_releases_in_one_group():
    sharing = [each for name, each in WORKLOADS.items() if name != f"rosewire-{GATEWAY.name}"]
    assert [each["spec"]["strategy"] for each in sharing] == [{"type": "Recreate"}] * (len(ALL_SERVICES) - 1)


@pytest.mark.parametrize("name", WORKLOADS)
def test_a_pod_without_kafka_is_not_ready_and_is_not_restarted(name):
    [container] = WORKLOADS[name]["spec"]["template"]["spec"]["containers"]
    with Monitor(ServiceSettings(stall_timeout="1ms"), outage=lambda: "no answer") as monitor:
        monitor.beat()
        wait_for(monitor.complaint, "the stall")
        for probe in (container["startupProbe"], container["livenessProbe"]):
            assert fetch(monitor.address, probe["httpGet"]["path"])[0] == 200
            assert probe["timeoutSeconds"] * 1000 > REQUEST_TIMEOUT_MS  # It tries Kafka before it answers.
        readiness = container["readinessProbe"]
        assert "grpc" in readiness or fetch(monitor.address, readiness["httpGet"]["path"])[0] == 503


def test_a_gateways_store_outlasts_its_pod_but_not_its_replica(settings_in_image):
    gateway = WORKLOADS[f"rosewire-{GATEWAY.name}"]
    pod = gateway["spec"]["template"]["spec"]
    mounts = {each["mountPath"]: each["name"] for each in pod["containers"][0]["volumeMounts"]}
    volume = mounts[settings_in_image(CONFIG_MAP["data"]).service.data_dir.as_posix()]
    assert gateway["kind"] == "StatefulSet"
    assert [each["metadata"]["name"] for each in gateway["spec"]["volumeClaimTemplates"]] == [volume]
    assert volume not in [each["name"] for each in pod["volumes"]]
    policy = gateway["spec"]["persistentVolumeClaimRetentionPolicy"]
    assert policy == {"whenDeleted": "Retain", "whenScaled": "Delete"}


def test_prometheus_scrapes_every_service_and_alerts_on_real_metrics(settings_in_image):
    [discovery] = read("infra/prometheus/prometheus.yml")["scrape_configs"][0]["dns_sd_configs"]
    assert (discovery["names"], discovery["port"]) == (
        list(ALL_SERVICES),
        settings_in_image({}).service.monitor_port,
    )
    rules = read("infra/prometheus/alerts.yml")["groups"][0]["rules"]
    used = {name for rule in rules for name in re.findall(r"rosewire_\w+", rule["expr"])}
    assert used
    families = list(REGISTRY.collect())  # One with labels has no samples yet.
    assert used <= {each.name for family in families for each in family.samples or [family]}


def test_the_manual_lists_every_setting_and_metric():
    manual = (ROOT / "docs/reference/settings.md").read_text("utf-8") + (
        ROOT / "docs/how-to/operating.md"
    ).read_text("utf-8")
    names = [f"{section}.{name}" for section, model in SECTIONS.items() for name in model.model_fields]
    names += [family.name for family in REGISTRY.collect() if family.name.startswith("rosewire_")]
    assert [name for name in names if f"`{name}" not in manual] == []
