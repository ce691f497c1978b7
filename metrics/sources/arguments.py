"""What a source was made from."""


class Arguments:
    def checksum(self) -> tuple[int, ...]:
        return ()
