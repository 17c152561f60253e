"""The connection to the broker. It has a thread of its own, so that a busy referee does not blur the clock's pings."""

import secrets
import socket
import threading

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from companion.event.membership import Membership
from companion.event.messages import DOWN, PUBLIC, UP, Send

KEEPALIVE_SECONDS = 10
PRESENCE = PUBLIC + "host"


class Connection:
    """One computer's connection to the broker, which mends itself."""

    def __init__(self, membership: Membership, receive: Send) -> None:
        self._hosting = membership.user == "host"
        self._topic = UP + "+" if self._hosting else DOWN + membership.user
        self._unreachable = f"The broker at {membership.address}:{membership.port} does not answer."
        self._refused = False
        self.connections = 0
        # With an id of its own, a second device on one invitation is noticed instead of throwing the first one out.
        self._client = client = Client(CallbackAPIVersion.VERSION2, f"{membership.user}-{secrets.token_hex(4)}")
        client.username_pw_set(membership.user, membership.password)
        if self._hosting:
            client.will_set(PRESENCE, b"false", retain=True)

        def on_message(client: Client, userdata: object, message: MQTTMessage) -> None:
            if not message.retain:  # nobody retains on these topics, so it would be stale
                receive(message.topic, bytes(message.payload))

        client.on_message, client.on_connect, client.on_socket_open = on_message, self._connected, _send_at_once
        client.reconnect_delay_set(1, 4)
        client.connect_async(membership.address, membership.port, KEEPALIVE_SECONDS)

    @property
    def problem(self) -> str | None:
        if self._client.is_connected():
            return None
        return "The broker refuses this invitation: ask the host for a new one." if self._refused else self._unreachable

    def open(self) -> None:
        self._client.loop_start()

    def send(self, topic: str, payload: bytes, retain: bool = False) -> None:
        """Publish a message. It is dropped while there is no connection."""
        if self._client.is_connected():
            self._client.publish(topic, payload, retain=retain)

    def close(self) -> None:
        """Disconnect without waiting for the thread, which could take as long as an attempt to connect."""
        if self._hosting:
            self.send(PRESENCE, b"false", retain=True)
        self._client.disconnect()
        threading.Thread(target=self._client.loop_stop, daemon=True).start()

    def _connected(self, client: Client, userdata: object, flags: object, reason: ReasonCode, more: object) -> None:
        self._refused = reason.is_failure
        if not self._refused:
            client.subscribe(self._topic)
            if self._hosting:
                client.publish(PRESENCE, b"true", retain=True)
            self.connections += 1


def _send_at_once(client: Client, userdata: object, channel: object) -> None:
    if isinstance(channel, socket.socket):
        channel.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
