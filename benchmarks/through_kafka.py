"""The whole system under load: lag, delay, and each process's cost. Linux only.

    python benchmarks/through_kafka.py DATA [--rate 25000] [--seconds 300] [--records] [--burst N] [--throttle lda]

The broker, the publisher, a subscriber and every service run on this machine, with the default settings. The
posts are those of large_input.py, dated as they are sent. A `Publisher` sends them in batches, unless --records asks
for a JSON record a post. A burst is sent a third of the way in, on top of the rate.
"""

import argparse
import gc
import json
import multiprocessing
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np
from large_input import endless_posts

from rosewire.client import Event, Publisher, Subscriber
from rosewire.cluster.broker import LocalBroker, free_port
from rosewire_shared.runtime.kafka.connection import new_producer, open_admin
from rosewire_shared.runtime.kafka.log_reader import LogReader
from rosewire_shared.runtime.kafka.status import read_status
from rosewire_shared.runtime.stage import Channel
from rosewire_shared.settings.root import Settings
from rosewire_shared.v1.pipeline_pb2 import TermBatch

SLICE_S = 0.1
REPORT_S = 5


def record_sender(kafka):
    producer = new_producer(kafka, 120_000)

    def send(posts, is_last):
        for post in posts:
            partition = int(post["id"]) % kafka.feeds_partitions
            producer.send("rosewire.feeds", msgspec.json.encode(post), partition=partition)
        if is_last:
            producer.flush()

    return send


def batch_sender(kafka):
    publisher = Publisher(kafka)
    return lambda posts, _: publisher.publish(posts)


def publish(kafka, arguments, ready, go):
    total = int(arguments.rate * arguments.seconds) + arguments.burst
    texts = [text for _, text in islice(endless_posts(arguments.folder), total)]
    send = (record_sender if arguments.records else batch_sender)(kafka)
    gc.freeze()
    ready.set()
    go.wait()
    sent, started = 0, time.monotonic()
    while sent < total:
        elapsed_s = time.monotonic() - started
        due = min(
            total, int(arguments.rate * elapsed_s) + arguments.burst * (elapsed_s > arguments.seconds / 3)
        )
        now_ms = time.time_ns() // 1_000_000
        send(({"id": str(n), "time": now_ms, "text": texts[n]} for n in range(sent, due)), due == total)
        if due - sent > arguments.burst > 0:
            print(
                f"the burst went out at {(due - sent) / (time.monotonic() - started - elapsed_s):,.0f} posts/s"
            )
        sent = due
        time.sleep(max(started + elapsed_s + SLICE_S - time.monotonic(), 0))
    print(f"sent {sent:,} posts in {time.monotonic() - started:.1f} s", flush=True)
    ready.clear()
    time.sleep(3600)  # Stays to be measured.


def cpu_s(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def memory_mb(pid, field="VmHWM"):
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) // 1024


def shared_out_mb(pid):
    """Gives a process's memory, with each page that others use too divided among them."""
    return int(re.search(r"Pss:\s*(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())[1]) // 1024


def start_services(stack, broker, scratch):
    """Starts every service, and gives the process id of each."""
    log = scratch / "log"
    variables = {"ROSEWIRE_SERVICE_LOG_FORMAT": "json", "ROSEWIRE_GATEWAY_PORT": "0"}
    command = [sys.executable, "-m", "rosewire", "up", "--kafka", broker.address, "--data", scratch]
    up = stack.enter_context(
        subprocess.Popen(command, env=os.environ | variables, stderr=stack.enter_context(log.open("w")))
    )
    stack.callback(up.terminate)
    while "all services are up" not in log.read_text():
        if up.poll() is not None:
            sys.exit(log.read_text())
        time.sleep(1)
    entries = [json.loads(line) for line in log.read_text().splitlines() if '"pid"' in line]
    return {entry["service"]: entry["pid"] for entry in entries}


def time_events(kafka, delays_s, stop):
    with Subscriber(kafka) as subscriber:
        while not stop.is_set():
            for change in subscriber.changes(1):
                if isinstance(change, Event):
                    tick_end_s = change.update_time.ToMilliseconds() / 1000
                    delays_s[tick_end_s].append(time.time() - tick_end_s)


def report_lag(settings, is_publishing, service_pids):
    started = time.monotonic()
    with open_admin(settings.kafka) as admin:
        while True:
            time.sleep(REPORT_S)
            was_publishing = is_publishing()
            lags = {each.service: each.lag for each in read_status(admin, settings).services}
            resident = sum(memory_mb(pid, "VmRSS") for pid in service_pids)
            memory = f"{resident:,} MB resident, {sum(map(shared_out_mb, service_pids)):,} MB shared out"
            print(f"{time.monotonic() - started:4.0f} s  {memory}  lag in records: {lags}", flush=True)
            if not was_publishing and not any(lags.values()):
                return


def throttle(pid, is_publishing):
    """Lets the process run a twentieth of the time, which puts the rate past its capacity."""
    while is_publishing():
        os.kill(pid, signal.SIGSTOP)
        time.sleep(0.95)
        os.kill(pid, signal.SIGCONT)
        time.sleep(0.05)


def count_arrivals(kafka, posts):
    """Counts how often each post is in the log that lda has read to its end."""
    arrivals = np.zeros(posts, np.int64)
    with closing(LogReader(kafka)) as reader:
        for record in reader.read(Channel.TERMS, 0, reader.bounds(Channel.TERMS, 0)):
            for part in reader.message(record, TermBatch).streams:
                np.add.at(arrivals, list(map(int, part.posts.ids)), 1)
    return arrivals


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rate", type=float, default=25_000)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--records", action="store_true", help="send each post as a JSON record of its own")
    parser.add_argument("--burst", type=int, default=0)
    parser.add_argument("--throttle", metavar="SERVICE", help="slow this service down while posts are sent")
    arguments = parser.parse_args()
    context = multiprocessing.get_context("spawn")
    ready, go, stop, delays_s = context.Event(), context.Event(), threading.Event(), defaultdict(list)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        broker = stack.enter_context(LocalBroker(scratch / "kafka", free_port()))
        settings = Settings.model_validate({"kafka": {"brokers": broker.address}})
        publisher = context.Process(target=publish, args=(settings.kafka, arguments, ready, go))
        publisher.start()
        stack.callback(publisher.kill)
        services = start_services(stack, broker, scratch)
        pids = {"publisher": publisher.pid, "broker": broker.process.pid} | services
        subscriber = threading.Thread(target=time_events, args=(settings.kafka, delays_s, stop))
        subscriber.start()
        stack.callback(subscriber.join)
        stack.callback(stop.set)
        ready.wait()
        before = {name: cpu_s(pid) for name, pid in pids.items()}
        go.set()
        if arguments.throttle:
            threading.Thread(target=throttle, args=(services[arguments.throttle], ready.is_set)).start()
        report_lag(settings, ready.is_set, services.values())
        posts = int(arguments.rate * arguments.seconds) + arguments.burst
        costs_us = {name: (cpu_s(pid) - before[name]) / posts * 1e6 for name, pid in pids.items()}
        total_us = sum(costs_us.values())
        for name, pid in pids.items():
            print(f"{name:<10} {costs_us[name]:6.1f} µs of CPU a post  {memory_mb(pid):5,} MB at most")
        arrivals = count_arrivals(settings.kafka, posts)
    print(f"of {posts:,} posts, {np.sum(arrivals == 0):,} were lost and {np.sum(arrivals > 1):,} came twice")
    print(f"in all     {total_us:6.1f} µs, or {total_us * arguments.rate / 1e6:.2f} cores")
    if delays_s:
        every = np.concatenate(list(delays_s.values()))
        median, p99 = np.percentile(every, [50, 99])
        print(f"delay after the tick, of {len(every):,} events: median {median:.2f} s, p99 {p99:.2f} s")
        print("the longest of each tick:", *(f"{max(delays):.1f}" for delays in delays_s.values()))


if __name__ == "__main__":
    main()
