FROM python:3.12-slim

COPY . /source
RUN pip install --no-cache-dir "/source[judge]" && rm -r /source \
    && useradd --create-home --uid 1000 rankscope && install -d -o rankscope /data

USER rankscope
WORKDIR /home/rankscope
ENV RANKSCOPE_HOME=/data
VOLUME /data
EXPOSE 8501

HEALTHCHECK --start-period=30s CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8501/_stcore/health', timeout=5)"]
CMD ["rankscope", "--host", "0.0.0.0", "--port", "8501", "--no-browser"]
