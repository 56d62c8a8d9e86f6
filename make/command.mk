.PHONY: bench-predict

bench-predict: build
	@$(CHECKOUT) sh tests/bench/predict_stream.sh '$(LUA)' $(ROWS)
