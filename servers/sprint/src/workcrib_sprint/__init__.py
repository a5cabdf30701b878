"""Planning work and measuring its flow."""
